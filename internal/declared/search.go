package declared

import (
	"context"
	"errors"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/base/redact"
	"interlock/internal/declared/manifest"
	"interlock/internal/declared/mcpclient"
	"interlock/internal/declared/template"
	"interlock/shared/fault"
	"interlock/shared/tool"
)

const maxPages = 100

// cannotTell is the error of a search that did not see all there is. Saying "none" instead would have the effect made again.
func cannotTell(why string) error {
	return tool.Refuse(fault.Infrastructure, "look_up_failed", "the look-up cannot tell: "+why, "")
}

// Search yields the items that count, page by page. It ends without an error only if it has seen them all.
func (s Server) Search(ctx context.Context, search manifest.Search, scope template.Scope) iter.Seq2[any, error] {
	return func(yield func(any, error) bool) {
		p := &pager{Server: s.only(search.Request), search: search, scope: maps.Clone(scope), request: search.Request}
		for more := true; more; {
			items, err := p.read(ctx)
			for _, item := range items {
				counts, err := p.counts(item)
				if (counts || err != nil) && !yield(item, err) {
					return
				}
			}
			if err == nil {
				more, err = p.turn(items)
			}
			if err != nil {
				yield(nil, err)
				return
			}
		}
	}
}

// pager is a search in progress.
type pager struct {
	Server
	search manifest.Search
	scope  template.Scope
	// request and query ask for the next page, and got is the latest.
	request      manifest.Request
	query        string
	got          answer
	pages, items int
}

func (p *pager) read(ctx context.Context) (items []any, err error) {
	p.got, err = p.send(ctx, p.request, p.scope, p.query)
	p.pages++
	if none := string(p.search.None); none != "" && p.pages == 1 {
		errored, isErrored := errors.AsType[mcpclient.Errored](err)
		if p.got.none || (isErrored && regexp.MustCompile(none).MatchString(errored.Text)) {
			return nil, nil
		}
	}
	if err != nil || p.got.body == nil {
		return nil, err
	}
	return p.itemsIn(p.got.body)
}

func (p *pager) itemsIn(body any) (items []any, err error) {
	path := redact.Steps(p.search.Items)
	switch found := template.At(body, path).(type) {
	case []any:
		return found, nil
	case string:
		for line := range strings.Lines(found) {
			items = append(items, map[string]any{"text": strings.TrimSpace(line)})
		}
		return items, nil
	case map[string]any:
		if err := p.checkRecord(found); err != nil {
			return nil, err
		}
		return []any{found}, nil
	case nil:
		parent, _ := template.At(body, path[:len(path)-1]).(map[string]any)
		if _, isNull := parent[path[len(path)-1]]; isNull {
			return nil, nil
		}
	}
	return nil, cannotTell("its answer has no list at " + strings.Join(path, "."))
}

// checkRecord keeps an envelope, or an error's body, from being taken for the one record that was asked for.
func (p *pager) checkRecord(record map[string]any) error {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(p.search.Match)), maps.Keys(p.search.Contains))
	if len(paths) == 0 && p.search.None == "" {
		return cannotTell("its answer is an object, so it needs items, match or none")
	}
	for _, path := range paths {
		if steps := redact.Steps(path); len(steps) > 0 {
			if _, has := record[steps[0]]; !has {
				return cannotTell("its answer has no " + steps[0] + "; if it is a list in an object, give items")
			}
		}
	}
	return nil
}

func (p *pager) counts(item any) (bool, error) {
	equal, err := p.search.Match.Holds(item, p.scope, manifest.Equal)
	if !equal {
		return false, unsendable(err)
	}
	contained, err := p.search.Contains.Holds(item, p.scope, manifest.HasWord)
	return contained, unsendable(err)
}

// turn readies the request for the next page, and reports whether there is one.
func (p *pager) turn(items []any) (more bool, err error) {
	p.items += len(items)
	p.scope["answer"], p.scope["last"], p.scope["page"], p.scope["count"] = p.got.body, nil, p.pages+1, p.items
	if len(items) > 0 {
		p.scope["last"] = items[len(items)-1]
	}
	said := template.At(p.got.body, redact.Steps(p.search.More))
	if _, isFlag := said.(bool); p.search.More != "" && p.got.body != nil && !isFlag {
		return false, cannotTell("its answer has no true or false at " + p.search.More)
	}
	if p.search.More != "" && said != true {
		return false, nil
	}
	if p.search.NextPage.JSON != nil && !p.byCursor() && len(items) == 0 {
		return false, nil
	}
	more, err = p.follow()
	switch {
	case err != nil:
		return false, err
	case !more && (said == true || hintsAtMore(p.got.body)):
		return false, cannotTell("its answer says that there is another page, and next_page does not lead to it")
	case more && p.pages == maxPages:
		return false, cannotTell("its answer has too many pages; narrow it")
	default:
		return more, nil
	}
}

// byCursor reports whether an answer says where the next page is. If not, the pages end at an empty one.
func (p *pager) byCursor() bool {
	return slices.ContainsFunc(template.Refs(p.search.NextPage.JSON), func(r template.Ref) bool { return r.Path[0] == "answer" })
}

func (p *pager) follow() (more bool, err error) {
	next, unset := p.scope.Fill(p.search.NextPage.JSON)
	link, isLink := next.(string)
	switch {
	case unset != nil && !p.byCursor():
		return false, cannotTell(unset.Error())
	case unset != nil:
		return false, nil //nolint:nilerr // The last page has no cursor.
	case next != nil && !isLink:
		fields, _ := p.search.NextPage.JSON.(map[string]any)
		p.request = p.search.With(fields)
		return true, nil
	case isLink:
		p.query = queryOf(link)
	case p.got.nextQuery != nil:
		p.query = *p.got.nextQuery
	default:
		return false, nil
	}
	if p.query == "" {
		return false, cannotTell("the link to its next page has no query")
	}
	return true, nil
}

var aboutMore = regexp.MustCompile(`(?i)^(has_?more|has_?next(_?page)?|is_?truncated|(@odata\.)?next(_?(cursor|token|link|url|page|page_?(token|url)))?)$`)

// hintsAtMore looks for the usual signs of another page, at the top of an answer and one level down.
func hintsAtMore(body any) bool {
	hints := func(value any) bool {
		object, _ := value.(map[string]any)
		for name, field := range object {
			if aboutMore.MatchString(name) && field != nil && field != false && field != "" {
				return true
			}
		}
		return false
	}
	object, _ := body.(map[string]any)
	return hints(body) || slices.ContainsFunc(slices.Collect(maps.Values(object)), hints)
}
