// Package s3bucket is the attachments' bucket on S3.
package s3bucket

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"interlock/internal/state/attachments"
)

// The SDK sets no deadline of its own.
const callTimeout = 15 * time.Second

type bucket struct {
	// client is made when it is needed, since most runs have no attachment.
	client func() *s3.Client
	name   *string
}

// New returns the bucket of a name.
func New(cfg aws.Config, name string) attachments.Bucket {
	return bucket{name: &name, client: sync.OnceValue(func() *s3.Client { return s3.NewFromConfig(cfg) })}
}

func (b bucket) Put(ctx context.Context, runID, name string, data []byte) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	_, err := b.client().PutObject(ctx, &s3.PutObjectInput{Bucket: b.name, Key: new(runID + "/" + name), Body: bytes.NewReader(data)})
	return err
}

func (b bucket) Get(ctx context.Context, runID, name string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	out, err := b.client().GetObject(ctx, &s3.GetObjectInput{Bucket: b.name, Key: new(runID + "/" + name)})
	if _, missing := errors.AsType[*types.NoSuchKey](err); missing {
		return nil, fs.ErrNotExist
	} else if err != nil {
		return nil, err
	}
	defer out.Body.Close()
	return io.ReadAll(out.Body)
}

// Remove needs one page, since a run has far fewer files than that holds.
func (b bucket) Remove(ctx context.Context, runID string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	listed, err := b.client().ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: b.name, Prefix: new(runID + "/")})
	for i := 0; err == nil && i < len(listed.Contents); i++ {
		_, err = b.client().DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: b.name, Key: listed.Contents[i].Key})
	}
	return err
}
