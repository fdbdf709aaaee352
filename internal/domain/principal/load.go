package principal

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"interlock/internal/base/config"
	"interlock/internal/base/pattern"
)

// File is in the agents folder.
const File = "principals.yaml"

// uniqueID is a role's or a user's, or for a root user the account's. A role's can name a session.
var uniqueID = pattern.Lazy(`^(AIDA[A-Z0-9]{8,}|AROA[A-Z0-9]{8,}(:[\w+=,.@-]{2,64})?|\d{12})$`)

// Load reads principals.yaml. If that file is missing or empty, none is listed.
func Load(agents fs.FS) (Set, error) {
	var file struct {
		Principals []entry `yaml:"principals"`
	}
	doc, err := config.YAML(agents, File, &file)
	if errors.Is(err, config.ErrEmpty) {
		return Set{}, nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		return Set{}, nearMiss(agents)
	} else if err != nil {
		return Set{}, err
	}
	set := Set{byID: map[string]entry{}}
	for i, e := range file.Principals {
		at := func(key string) []string { return []string{"principals", strconv.Itoa(i), key} }
		switch _, twice := set.byID[string(e.ID)]; {
		case !uniqueID().MatchString(string(e.ID)):
			doc.Report(at("id"), "%q is not an IAM unique ID, such as AROAEXAMPLE12345; aws sts get-caller-identity prints it as UserId, and an ARN will not do", e.ID)
		case twice:
			doc.Report(at("id"), "%s is listed twice", e.ID)
		case doc.Blank(at("acts_for")), e.ActsFor != nil && len(e.ActsFor.Tenants) == 0:
			doc.Report(at("acts_for"), `acts_for needs tenants: their names, or "*" for all`)
		case slices.Contains(e.Roles, anyTenant) || (e.ActsFor != nil && slices.Contains(e.ActsFor.Roles, anyTenant)):
			doc.Report(at("id"), `roles must be named one by one; "*" is only for tenants`)
		}
		set.byID[string(e.ID)] = e
	}
	return set, doc.Mistakes()
}

// nearMiss refuses a misnamed file, whose principals would be turned away with no hint of why.
func nearMiss(agents fs.FS) error {
	entries, err := fs.ReadDir(agents, ".")
	for _, entry := range entries {
		if !entry.IsDir() && strings.HasPrefix(strings.ToLower(entry.Name()), "principal") {
			return fmt.Errorf("%s:1: this file would be ignored; name it %s", entry.Name(), File)
		}
	}
	return err
}
