package telemetry

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"

	"google.golang.org/protobuf/encoding/protowire"
)

const maxAnswerBytes = 64 << 10

// refusal is an answer that a resend would only get again.
type refusal struct{ status string }

func (r refusal) Error() string { return "the collector refused them with " + r.status }

// partial is what a collector says of a request that it took only in part. OTLP forbids sending that again.
type partial struct {
	rejected uint64
	why      string
}

func (cfg Config) send(ctx context.Context, b *batch) (partial, error) {
	body, err := cfg.encode(b.encoded)
	if err != nil {
		return partial{}, refusal{err.Error()}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, cfg.URL, bytes.NewReader(body))
	if err != nil {
		return partial{}, err
	}
	request.Header.Set("Content-Type", "application/x-protobuf")
	response, err := cfg.Client.Do(request)
	if err != nil {
		return partial{}, err
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes)) // The status stands without it.
	switch status := response.StatusCode; {
	case status/100 == 2:
		return partialIn(answer), nil
	case status/100 == 5, status == http.StatusTooManyRequests:
		return partial{}, fmt.Errorf("the collector answered %s", response.Status)
	default:
		return partial{}, refusal{response.Status}
	}
}

// partialIn reads an ExportTraceServiceResponse, whose generated package would link gRPC.
func partialIn(answer []byte) partial {
	success, _ := protowire.ConsumeBytes(field(answer, 1, protowire.BytesType))
	rejected, _ := protowire.ConsumeVarint(field(success, 1, protowire.VarintType))
	why, _ := protowire.ConsumeString(field(success, 2, protowire.BytesType))
	return partial{rejected: rejected, why: fmt.Sprintf("%.300s", why)}
}

// field returns the encoded value of a message's field, or nil.
func field(message []byte, want protowire.Number, wantType protowire.Type) []byte {
	for len(message) > 0 {
		number, wireType, length := protowire.ConsumeField(message)
		if length < 0 {
			return nil
		}
		if number == want && wireType == wantType {
			return message[protowire.SizeTag(number):length]
		}
		message = message[length:]
	}
	return nil
}
