package policy

import (
	"slices"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"interlock/internal/base/strict"
	"interlock/internal/domain/origin"
	"interlock/shared/contract"
)

// textOf is what rules can read of the free text in some arguments.
func textOf(trace origin.Trace, mentions []origin.Mention, arguments ...string) cedar.RecordMap {
	repeats := slices.ContainsFunc(arguments, trace.Repeats)
	clean := !repeats && !slices.ContainsFunc(mentions, func(m origin.Mention) bool { return !trace.Mentions[m.Text].Trusted() })
	text := cedar.RecordMap{"repeats_untrusted": cedar.Boolean(repeats), "clean": cedar.Boolean(clean)}
	for name, kind := range kinds() {
		text[name] = mentionsOf(trace, mentions, kind)
	}
	return text
}

func kinds() map[cedar.String]origin.Kind {
	return map[cedar.String]origin.Kind{"links": origin.Link, "addresses": origin.Address, "accounts": origin.Account}
}

func mentionsOf(trace origin.Trace, mentions []origin.Mention, kind origin.Kind) cedar.Record {
	var all, untrusted, hosts []cedar.Value
	user := true
	for _, m := range mentions {
		if m.Kind != kind {
			continue
		}
		from := trace.Mentions[m.Text]
		all, user = append(all, cedar.String(m.Text)), user && from == origin.User
		if !from.Trusted() {
			untrusted, hosts = append(untrusted, cedar.String(m.Text)), append(hosts, cedar.String(m.Host()))
		}
	}
	return cedar.NewRecord(cedar.RecordMap{
		"user": cedar.Boolean(user), "trusted": cedar.Boolean(len(untrusted) == 0),
		"all": cedar.NewSet(all...), "untrusted": cedar.NewSet(untrusted...), "untrusted_hosts": cedar.NewSet(hosts...),
	})
}

// textType describes what textOf builds.
func textType() resolved.RecordType {
	flag, texts := resolved.Attribute{Type: resolved.BoolType{}}, resolved.Attribute{Type: resolved.SetType{Element: resolved.StringType{}}}
	text := resolved.RecordType{"repeats_untrusted": flag, "clean": flag}
	for name := range kinds() {
		text[name] = resolved.Attribute{Type: resolved.RecordType{"user": flag, "trusted": flag, "all": texts, "untrusted": texts, "untrusted_hosts": texts}}
	}
	return text
}

// originsOf gives context.origin, and context.text, which is all of a call's free text together.
func originsOf(tool contract.Contract, arguments map[string]any, trace origin.Trace) (origins, text cedar.Record) {
	input, free := tool.Input.Document(), tool.FreeText()
	byArgument := cedar.RecordMap{}
	var written []string
	var all []origin.Mention
	for name := range input.Properties {
		if arguments[name] == nil && optional(input, name) {
			continue
		}
		record := cedar.RecordMap{}
		if slices.Contains(free, name) {
			mentions := origin.Mentions(strict.Texts(arguments[name])...)
			record, written, all = textOf(trace, mentions, name), append(written, name), append(all, mentions...)
		}
		record["user"], record["trusted"] = cedar.Boolean(trace.Origins[name] == origin.User), cedar.Boolean(trace.Origins[name].Trusted())
		byArgument[cedar.String(name)] = cedar.NewRecord(record)
	}
	return cedar.NewRecord(byArgument), cedar.NewRecord(textOf(trace, all, written...))
}
