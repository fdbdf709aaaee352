package batch

import (
	"fmt"
	"slices"
)

// The keys below are those of Jira's, GitLab's, Zendesk's and Freshdesk's exports, and of files made by hand.

func titleKeys() []string { return []string{"title", "subject", "summary"} }

func bodyKeys() []string {
	return []string{"input", "text", "report", "body", "description", "descriptiontext", "message"}
}

func idKeys() []string {
	return []string{"id", "reportid", "issuekey", "workitemkey", "issueid", "workitemid", "iid", "issueiid", "ticketid", "displayid",
		"issuenumber", "ticketnumber", "bugid", "caseid", "casenumber"}
}

// outranked returns the IDs that a tracker exports beside the one that its users know a ticket by.
func outranked(key string) []string {
	return map[string][]string{
		"issuekey": {"issueid"}, "workitemkey": {"workitemid"}, "key": {"id"},
		"iid": {"id", "issueid"}, "issueiid": {"id", "issueid"}, "displayid": {"id"},
	}[key]
}

// textKeys returns the fields that make a row's text: those chosen, or else its title and its one body.
func (r row) textKeys(chosen []string) (keys []string, err error) {
	for _, name := range chosen {
		keys = append(keys, keyOf(name))
	}
	if keys != nil {
		return keys, nil
	}
	titles, bodies := r.among(titleKeys()), r.among(bodyKeys())
	if r.has("descriptiontext") { // Freshdesk's description is the same in HTML.
		bodies = slices.DeleteFunc(bodies, func(key string) bool { return key == "description" })
	}
	switch {
	case len(titles)+len(bodies) == 0:
		return nil, fmt.Errorf("none of the fields %s has a usual name, such as description; name the text with --field", some(r.names()))
	case len(bodies) > 1:
		return nil, fmt.Errorf("exactly one of the fields %s must be the report; name the text with --field", some(r.names(bodies...)))
	case len(bodies) == 1 && len(r.values(bodies[0])) > 1:
		return nil, fmt.Errorf("the field %.80q is there twice; name it with --field to send both", r.names(bodies[0])[0])
	default:
		return append(titles, bodies...), nil
	}
}

// idKey returns the column of IDs, or "", and says which it passed over.
func (r row) idKey(chosen string) (key string, notes []string, err error) {
	if chosen != "" {
		return keyOf(chosen), nil, nil
	}
	found := r.among(idKeys())
	if r.has("summary") {
		found = append(found, r.among([]string{"key"})...)
	}
	if len(found) == 0 && len(r.among(titleKeys())) > 0 {
		found = r.among([]string{"key", "number"})
	}
	best := slices.DeleteFunc(slices.Clone(found), func(key string) bool {
		return slices.ContainsFunc(found, func(other string) bool { return slices.Contains(outranked(other), key) })
	})
	switch {
	case len(best) == 0:
		return "", nil, nil
	case len(best) > 1 && best[0] != "id" && best[0] != "reportid":
		return "", nil, fmt.Errorf("%s could each be the ID; name one with --id-field", some(r.names(best...)))
	}
	if others := slices.DeleteFunc(found, func(key string) bool { return key == best[0] }); len(others) > 0 {
		notes = append(notes, fmt.Sprintf("The IDs are from %.80q, not %s; --id-field names another.", r.names(best[0])[0], some(r.names(others...))))
	}
	return best[0], notes, nil
}
