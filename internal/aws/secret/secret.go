// Package secret reads a function's own secrets from Secrets Manager.
package secret

import (
	"context"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-secretsmanager-caching-go/v2/secretcache"
)

// refreshEvery is how long a rotated secret can go unnoticed.
const refreshEvery = 5 * time.Minute

// Cached returns a function that gives a secret's current text.
func Cached(client *secretsmanager.Client) (func(ctx context.Context, arn string) (string, error), error) {
	cache, err := secretcache.New(func(c *secretcache.Cache) {
		c.Client, c.CacheItemTTL = client, refreshEvery.Nanoseconds()
	})
	return func(ctx context.Context, arn string) (string, error) {
		value, err := cache.GetSecretStringWithContext(ctx, arn)
		return strings.TrimSpace(value), err // A secret stored from a file ends in a newline.
	}, err
}
