package slackapp

import (
	"errors"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"interlock/internal/base/config"
	"interlock/shared/actor"
)

// maxTenantBytes lets a button carry the tenant.
const maxTenantBytes = 256

var (
	workspaceID = regexp.MustCompile(`^T[A-Z0-9]{2,}$`)
	channelID   = regexp.MustCompile(`^[CG][A-Z0-9]{2,}$`)
	memberID    = regexp.MustCompile(`^[UW][A-Z0-9]{2,}$`)
)

// Settings say where cards go, and who people in Slack are.
type Settings struct {
	Workspace string
	// Channels are by tenant.
	Channels map[string]string
	users    map[membership]actor.Actor
}

type membership struct{ member, tenant string }

type settingsFile struct {
	Workspace string                              `yaml:"workspace"`
	Channels  map[config.Verbatim]config.Verbatim `yaml:"channels"`
	Users     []struct {
		Slack  string          `yaml:"slack"`
		Actor  config.Verbatim `yaml:"actor"`
		Tenant config.Verbatim `yaml:"tenant"`
		Roles  []string        `yaml:"roles"`
	} `yaml:"users"`
}

// Load reads slack.yaml. Without that file it returns nil.
func Load(agents fs.FS) (*Settings, error) {
	var file settingsFile
	doc, err := config.YAML(agents, "slack.yaml", &file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	s := &Settings{Workspace: file.Workspace, Channels: map[string]string{}, users: map[membership]actor.Actor{}}
	if !workspaceID.MatchString(file.Workspace) {
		doc.Report([]string{"workspace"}, "%q is not a workspace ID, such as T0123ABCD", file.Workspace)
	}
	if len(file.Channels) == 0 {
		doc.Report([]string{"channels"}, "channels must give at least one tenant a channel")
	}
	for _, key := range slices.Sorted(maps.Keys(file.Channels)) {
		tenant, channel := string(key), string(file.Channels[key])
		s.Channels[tenant] = channel
		if !channelID.MatchString(channel) {
			doc.Report([]string{"channels", tenant}, "%q is not a channel ID, such as C0123ABCD; a channel's name will not do", channel)
		}
		if len(tenant) > maxTenantBytes {
			doc.Report([]string{"channels", tenant}, "a tenant's name can be at most %d bytes here", maxTenantBytes)
		}
	}
	for i, user := range file.Users {
		at := func(key string) []string { return []string{"users", strconv.Itoa(i), key} }
		who := membership{user.Slack, string(user.Tenant)}
		switch _, twice := s.users[who]; {
		case !memberID.MatchString(user.Slack):
			doc.Report(at("slack"), "%q is not a member ID, such as U0123ABCD; a name will not do", user.Slack)
		case user.Actor == "":
			doc.Report(at("actor"), "actor is required: the ID that this person has as a caller of the API")
		case s.Channels[who.tenant] == "":
			doc.Report(at("tenant"), "the tenant %q has no channel", who.tenant)
		case twice:
			doc.Report(at("slack"), "%s is listed twice for the tenant %q", user.Slack, who.tenant)
		}
		s.users[who] = actor.Actor{ID: string(user.Actor), Tenant: who.tenant, Roles: user.Roles}
	}
	return s, doc.Mistakes()
}
