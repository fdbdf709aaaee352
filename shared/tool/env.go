package tool

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"interlock/shared/fault"
)

// Wiring returns one function's tools. It must do no I/O, and must work with an
// Env that has nothing in it, which is how its contract is published.
type Wiring func(Env) []Tool

// Env is what a function's host gives it: Lambda, or a local runtime.
type Env struct {
	// Getenv and ReadSecret give "" for what is not set.
	Getenv     func(name string) string
	ReadSecret func(ctx context.Context, name string) (string, error)
	// AWS has the function's own role.
	AWS aws.Config

	secrets *[]string
	vault   *vault
}

// Secret gives a secret's current text. Its errors say that nothing happened.
type Secret func(context.Context) (string, error)

// Secret returns the first of these secrets that is set. Data.Secrets must list them all.
func (e Env) Secret(names ...string) Secret {
	if e.secrets != nil {
		*e.secrets = append(*e.secrets, names...)
	}
	return func(ctx context.Context) (string, error) {
		for _, name := range names {
			if text, err := e.ReadSecret(ctx, name); err != nil {
				return "", TryLater("secret_unavailable", "the tool could not read its secret "+name)
			} else if text != "" {
				e.vault.note(text)
				return text, nil
			}
		}
		return "", misconfigured("the secret %s is not set", strings.Join(names, " or "))
	}
}

// Conceal has credentials that the tool has made or fetched, such as a token, removed from its answers as its secrets are.
func (e Env) Conceal(credentials ...string) {
	for _, text := range credentials {
		e.vault.note(text)
	}
}

// Require returns a setting, or the refusal of a call that cannot be made without it.
func (e Env) Require(setting string) (string, error) {
	value := strings.TrimSpace(e.Getenv(setting))
	if value == "" {
		return "", misconfigured("the setting %s is not set", setting)
	}
	return value, nil
}

// ForTenant returns a tenant's values, in lower case, from a setting such as "shop=a, shop=b, bank=c".
func (e Env) ForTenant(setting, tenant string) (values []string, err error) {
	byTenant, err := e.byTenant(setting)
	return byTenant[tenant], err
}

// TenantsWith returns the tenants to which such a setting gives a value.
func (e Env) TenantsWith(setting, value string) (tenants []string) {
	byTenant, _ := e.byTenant(setting) // A setting that cannot be read gives nobody anything.
	for _, tenant := range slices.Sorted(maps.Keys(byTenant)) {
		if slices.Contains(byTenant[tenant], strings.ToLower(value)) {
			tenants = append(tenants, tenant)
		}
	}
	return tenants
}

func (e Env) byTenant(setting string) (map[string][]string, error) {
	text, err := e.Require(setting)
	values := map[string][]string{}
	for entry := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == '\n' }) {
		tenant, value, _ := strings.Cut(entry, "=")
		tenant = strings.TrimSpace(tenant)
		switch words := strings.Fields(value); {
		case strings.TrimSpace(entry) == "":
		case len(words) != 1 || strings.Contains(value, "="):
			return nil, misconfigured("the setting %s must be entries of the form tenant=value, with commas between", setting)
		default:
			values[tenant] = append(values[tenant], strings.ToLower(words[0]))
		}
	}
	return values, err
}

func misconfigured(format string, args ...any) error {
	return Refuse(fault.Infrastructure, fault.CodeNotConfigured, fmt.Sprintf(format, args...), operatorsJob)
}

// Publish returns the function's contract.json.
func (w Wiring) Publish() ([]byte, error) {
	tools, err := Wire(w, Env{})
	if err != nil {
		return nil, err
	}
	return Publish(tools...)
}

// Wire calls a wiring, and holds it to the secrets that its tools declare.
func Wire(wiring Wiring, env Env) ([]Tool, error) {
	env.secrets, env.vault = new([]string), new(vault)
	if env.Getenv == nil {
		env.Getenv = func(string) string { return "" }
	}
	tools := wiring(env)
	for i := range tools {
		tools[i].vault = env.vault
		if tools[i].undo != nil {
			tools[i].undo.vault = env.vault
		}
	}
	for _, name := range *env.secrets {
		if !slices.ContainsFunc(tools, func(t Tool) bool { return slices.Contains(t.contract.Data.Secrets, name) }) {
			return nil, fmt.Errorf("the function uses the secret %s, which none of its tools declares", name)
		}
	}
	return tools, nil
}
