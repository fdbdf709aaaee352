package main

import (
	"context"
	"fmt"

	"interlock/internal/base/redact"
	"interlock/internal/base/terminal"
	"interlock/shared/contract"
)

// secrets are those that the environment holds for tools, Slack and models, and any that it has fingerprints of.
func (h host) secrets(tools contract.Catalog) (redact.Secrets, error) {
	secrets, err := redact.ParseSecrets(h.getenv("SECRET_FINGERPRINTS"))
	if err != nil {
		return secrets, fmt.Errorf("SECRET_FINGERPRINTS: %w", err)
	}
	names := []string{"SLACK_BOT_TOKEN", "SLACK_SIGNING_SECRET", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_BEARER_TOKEN_BEDROCK", "OPENAI_API_KEY"}
	for _, tool := range tools {
		names = append(names, tool.Data.Secrets...)
	}
	for _, name := range names {
		secrets = secrets.With(h.getenv(name))
	}
	return secrets, nil
}

type fingerprintCommand struct{}

func (fingerprintCommand) Run(ctx context.Context, h host) error {
	secret, err := h.readInput(ctx, "Type the secret")
	if err == nil && len(secret) < redact.MinSecretBytes {
		err = fmt.Errorf("a secret needs at least %d bytes, or it would be found in ordinary text", redact.MinSecretBytes)
	}
	if err == nil {
		terminal.Printf(h.stdout, "%s", redact.Fingerprint(secret))
	}
	return err
}
