package ticket

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v93/github"

	"interlock/shared/fault"
	"interlock/shared/tool"
)

const maxRedirects = 3

var (
	// errRedirected proves that a request was not carried out.
	errRedirected = errors.New("GitHub redirected the request")
	// errSeeOther proves nothing, since such a redirect can follow a write that was.
	errSeeOther = errors.New("the write was answered with another place to look")
)

func classifyRedirect(redirect *github.RedirectionError) error {
	afterWrite := redirect.StatusCode == http.StatusFound || redirect.StatusCode == http.StatusSeeOther
	if afterWrite && redirect.Response.Request.Method != http.MethodGet {
		return errSeeOther
	}
	return errRedirected
}

func moved() error {
	return tool.Refuse(fault.NotFound, "moved", "the repository or the ticket has moved", "An operator must deal with this.")
}

// purpose says how far a repository is followed.
type purpose int

const (
	// toAct follows it while it is the tenant's.
	toAct purpose = iota
	// toLookUp follows it to any owner, since an effect that was made before the move must still be found.
	toLookUp
)

// within calls do on a repository and, if GitHub redirects that, once more under the repository's present name.
// The redirect itself is never followed: that of a transferred issue leads into another repository.
func (g gitHub) within(ctx context.Context, call tool.Call, fullName string, why purpose, do func(repository) error) error {
	repo, err := g.open(ctx, call, fullName)
	if err == nil {
		err = do(repo)
	}
	if !errors.Is(err, errRedirected) {
		return err
	}
	present, err := g.presentName(ctx, repo)
	if errors.Is(err, errRedirected) || (err == nil && present == fullName) {
		return moved()
	}
	if err != nil {
		return tool.Beforehand(err)
	}
	if why == toAct && !g.stillOwns(call.Actor.Tenant, fullName, present) {
		call.Log().Warn("a repository has moved; if it is still the tenant's, add its new name to TICKET_REPOSITORIES", "tenant", call.Actor.Tenant, "from", fullName, "to", present)
		return moved()
	}
	repo.owner, repo.name, _ = strings.Cut(present, "/")
	err = do(repo)
	if errors.Is(err, errRedirected) {
		return moved()
	}
	return err
}

func (g gitHub) presentName(ctx context.Context, repo repository) (string, error) {
	follower := *g.http
	follower.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if first := via[0].URL; len(via) > maxRedirects || next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
			return http.ErrUseLastResponse
		}
		return nil
	}
	client, err := g.client(ctx, &follower)
	if err != nil {
		return "", err
	}
	found, _, err := client.Repositories.Get(ctx, repo.owner, repo.name)
	if err == nil && !strings.Contains(found.GetFullName(), "/") {
		return "", errRedirected
	}
	return strings.ToLower(found.GetFullName()), classify(err)
}

// stillOwns goes by the list. A name that is not on it is the tenant's only if the owner is the same, since another owner's readers are not known.
func (g gitHub) stillOwns(tenant, listed, present string) bool {
	if tenants := g.env.TenantsWith(repositoriesSetting, present); len(tenants) > 0 {
		return slices.Contains(tenants, tenant)
	}
	formerOwner, _, _ := strings.Cut(listed, "/")
	return strings.HasPrefix(present, formerOwner+"/")
}
