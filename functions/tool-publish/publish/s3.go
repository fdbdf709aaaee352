package publish

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"interlock/shared/awsclient"
	"interlock/shared/fault"
	"interlock/shared/tool"
)

const (
	// maxObjectBytes keeps two copies of a packet well inside the function's memory.
	maxObjectBytes = 25 << 20
	effectMetadata = "interlock-effect"
)

// errChanged is a failed condition. It proves nothing, since the other write can be an earlier attempt's.
var errChanged = errors.New("the object is not as it was expected to be")

type folder struct {
	s3             *s3.Client
	bucket, prefix string
}

// object has no tag if it does not exist.
type object struct {
	data                     []byte
	tag, contentType, effect string
}

func (f folder) location(name string) string { return "s3://" + f.bucket + "/" + f.prefix + name }

func (f folder) get(ctx context.Context, name string) (object, error) {
	out, err := f.s3.GetObject(ctx, &s3.GetObjectInput{Bucket: &f.bucket, Key: new(f.prefix + name), ChecksumMode: types.ChecksumModeEnabled})
	if _, missing := errors.AsType[*types.NoSuchKey](err); missing {
		return object{}, nil
	} else if err != nil {
		return object{}, awsclient.Classify("S3", err)
	}
	defer out.Body.Close()
	size := aws.ToInt64(out.ContentLength)
	if out.ContentLength == nil || size > maxObjectBytes {
		return object{}, tool.Refuse(fault.Validation, "too_large", fmt.Sprintf("%s is over %d bytes", name, maxObjectBytes), "")
	}
	// The SDK compares the checksum only once the body has been read to its end.
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := data.ReadFrom(out.Body); err != nil {
		return object{}, tool.TryLater("download_failed", name+" did not arrive whole from S3")
	}
	return object{data: data.Bytes(), tag: aws.ToString(out.ETag), contentType: aws.ToString(out.ContentType), effect: out.Metadata[effectMetadata]}, nil
}

func getJSON[T any](ctx context.Context, f folder, name string) (value T, tag string, err error) {
	o, err := f.get(ctx, name)
	if err != nil || o.tag == "" {
		return value, "", err
	}
	if err := json.Unmarshal(o.data, &value); err != nil {
		return value, "", tool.Refuse(fault.Internal, "unreadable_case", fmt.Sprintf("%s cannot be read: %v", name, err), "")
	}
	return value, o.tag, nil
}

// put writes only over the object that has ifTag or, with none, only where there is no object.
func (f folder) put(ctx context.Context, name string, o object, ifTag string) error {
	request := &s3.PutObjectInput{
		Bucket: &f.bucket, Key: new(f.prefix + name), Body: bytes.NewReader(o.data), ContentType: &o.contentType,
		Metadata: map[string]string{effectMetadata: o.effect}, IfNoneMatch: new("*"),
	}
	if ifTag != "" {
		request.IfNoneMatch, request.IfMatch = nil, &ifTag
	}
	_, err := f.s3.PutObject(ctx, request)
	if awsclient.Status(err) == http.StatusPreconditionFailed {
		return errChanged
	}
	return awsclient.Classify("S3", err)
}
