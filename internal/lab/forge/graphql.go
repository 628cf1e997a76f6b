package forge

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
)

// The forge knows a query by its name, and answers with the fields that it is known to ask for.

var (
	operationPattern = regexp.MustCompile(`(?:query|mutation) (\w+)`)
	statusPattern    = regexp.MustCompile(`(\w+): repository\(owner: "(.*?)", name: "(.*?)"\) \{ pullRequest\(number: (\d+)\)`)
)

type newPull struct {
	RepositoryID, BaseRefName, HeadRefName, Title, Body string
	Draft                                               bool
}

func (f *Forge) graphQL(r *http.Request) any {
	var request struct {
		Query     string
		Variables struct {
			Owner, Name string
			Input       newPull
		}
	}
	if json.NewDecoder(r.Body).Decode(&request) != nil || !operationPattern.MatchString(request.Query) {
		return failure("The query cannot be read.")
	}
	given := request.Variables
	switch name := operationPattern.FindStringSubmatch(request.Query)[1]; name {
	case "RepositoryInfo":
		return object{"data": object{"repository": object{
			"id": given.Owner + "/" + given.Name, "name": given.Name, "owner": object{"login": given.Owner},
			"viewerPermission": "READ", "defaultBranchRef": object{"name": "main"},
		}}}
	case "PullRequestForBranch":
		return object{"data": object{"repository": object{"pullRequests": object{"nodes": []object{}}}}}
	case "PullRequestCreate":
		return f.createPull(given.Input)
	case "Statuses":
		return f.statuses(request.Query)
	default:
		return failure("The forge does not know the query " + name)
	}
}

func failure(message string) object { return object{"errors": []object{{"message": message}}} }

func (f *Forge) createPull(input newPull) object {
	pull := &Pull{
		Repository: input.RepositoryID, HeadRepository: input.RepositoryID, Branch: input.HeadRefName, Number: len(f.pulls) + 1,
		Title: input.Title, Body: input.Body, Draft: input.Draft, State: "OPEN", updated: f.now(), checks: map[string][]object{},
	}
	if owner, branch, isFork := strings.Cut(input.HeadRefName, ":"); isFork {
		_, name, _ := strings.Cut(input.RepositoryID, "/")
		pull.HeadRepository, pull.Branch = owner+"/"+name, branch
	}
	if f.headOf(pull) == "" {
		return failure("Head sha can't be blank, Head ref must be a branch")
	}
	f.pulls = append(f.pulls, pull)
	return object{"data": object{"createPullRequest": object{"pullRequest": object{"id": pull.Address(), "url": pull.Address()}}}}
}

func (f *Forge) statuses(query string) object {
	data := object{}
	answer := object{"data": data}
	for _, match := range statusPattern.FindAllStringSubmatch(query, -1) {
		pull := f.findPull(match[2]+"/"+match[3], match[4])
		if pull == nil {
			data[match[1]] = nil
			answer["errors"] = []object{{"type": "NOT_FOUND", "path": []string{match[1]}, "message": "Could not resolve to a Repository."}}
			continue
		}
		head := f.headOf(pull)
		commit := object{"oid": head, "statusCheckRollup": nil}
		if checks := pull.checks[head]; len(checks) > 0 {
			commit["statusCheckRollup"] = object{"contexts": object{"nodes": checks}}
		}
		data[match[1]] = object{"pullRequest": object{
			"state": pull.State, "headRefOid": head, "updatedAt": pull.updated, "reviews": object{"totalCount": len(pull.reviews)},
			"commits": object{"nodes": []object{{"commit": commit}}},
		}}
	}
	return answer
}
