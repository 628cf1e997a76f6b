package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"teamroom/internal/base/text"
)

// MaxPulls is how many pull requests one call of Statuses may name.
const MaxPulls = 25

// State is how a pull request stands.
type State string

// The states.
const (
	Open   State = "OPEN"
	Closed State = "CLOSED"
	Merged State = "MERGED"
)

// Status is how a pull request stands. It is zero for one that GitHub does not show.
type Status struct {
	State State
	// Head is the commit of its branch, and Checks are those of that commit.
	Head   string
	Checks []Check
	// Activity differs once there may be new reviews.
	Activity string
}

// Outcome is what has come of a check.
type Outcome int

// The outcomes. One that was skipped has passed.
const (
	Running Outcome = iota
	Passed
	Failed
)

// Check is the newest run of one.
type Check struct {
	// ID differs for each run.
	ID, Name string
	Outcome  Outcome
	// Summary is its own words, and Address its page.
	Summary, Address string
	// Job is set if GitHub Actions ran it, and so has its log.
	Job int64
}

const statusFragment = `fragment status on PullRequest {
  state headRefOid updatedAt reviews { totalCount }
  commits(last: 1) { nodes { commit { oid statusCheckRollup { contexts(first: 100) { nodes {
    ... on StatusContext { id context state description targetUrl }
    ... on CheckRun { id databaseId name status conclusion title summary detailsUrl checkSuite { workflowRun { workflow { name } } } }
  } } } } } }
}`

// statusNode is an answer to statusFragment.
type statusNode struct {
	State                 State
	HeadRefOid, UpdatedAt string
	Reviews               struct{ TotalCount int }
	Commits               struct {
		Nodes []struct {
			Commit struct {
				Oid               string
				StatusCheckRollup struct{ Contexts struct{ Nodes []checkNode } }
			}
		}
	}
}

// checkNode is a commit's status or a check run.
type checkNode struct {
	ID                                                   string
	Context, State, Description, TargetURL               string
	Name, Status, Conclusion, Title, Summary, DetailsURL string
	DatabaseID                                           int64
	CheckSuite                                           struct {
		WorkflowRun *struct{ Workflow struct{ Name string } }
	}
}

// statusQuery asks for each pull request under the name p0, p1 and so on.
func statusQuery(pulls []Pull) string {
	var query strings.Builder
	for i, pull := range pulls {
		fmt.Fprintf(&query, "p%d: repository(owner: %q, name: %q) { pullRequest(number: %d) { ...status } }\n",
			i, pull.Owner, pull.Name, pull.Number)
	}
	return "query Statuses {\n" + query.String() + "}\n" + statusFragment
}

// Statuses returns those of some pull requests of one host, in their order, with one request.
func (c Client) Statuses(ctx context.Context, pulls []Pull) ([]Status, error) {
	var answer struct {
		Data   map[string]struct{ PullRequest statusNode }
		Errors []struct{ Type, Message string }
	}
	if err := c.call(ctx, pulls[0].Host, http.MethodPost, "graphql", map[string]string{"query": statusQuery(pulls)}, &answer); err != nil {
		return nil, err
	}
	for _, failure := range answer.Errors {
		if strings.HasPrefix(failure.Type, "RATE_LIMIT") {
			return nil, RateLimit{Wait: shortestLimit}
		}
		if answer.Data == nil {
			return nil, errors.New("GitHub says: " + text.Clip(failure.Message, maxError))
		}
	}
	statuses := make([]Status, len(pulls))
	for i := range pulls {
		statuses[i] = answer.Data[fmt.Sprint("p", i)].PullRequest.status()
	}
	return statuses, nil
}

func (n statusNode) status() Status {
	status := Status{State: n.State, Head: n.HeadRefOid, Activity: fmt.Sprint(n.UpdatedAt, " ", n.Reviews.TotalCount)}
	if len(n.Commits.Nodes) == 0 || n.Commits.Nodes[0].Commit.Oid != n.HeadRefOid {
		return status
	}
	nodes := n.Commits.Nodes[0].Commit.StatusCheckRollup.Contexts.Nodes
	// A check that was run again is listed for each run, and the later run has the higher number.
	slices.SortStableFunc(nodes, func(a, b checkNode) int { return cmp.Compare(b.DatabaseID, a.DatabaseID) })
	for _, node := range nodes {
		check := node.check()
		if node.ID != "" && !slices.ContainsFunc(status.Checks, func(later Check) bool { return later.Name == check.Name }) {
			status.Checks = append(status.Checks, check)
		}
	}
	return status
}

func (n checkNode) check() Check {
	check := Check{
		ID: n.ID, Name: cmp.Or(n.Name, n.Context), Address: cmp.Or(n.DetailsURL, n.TargetURL),
		Summary: strings.TrimSpace(cmp.Or(n.Title, n.Description) + "\n" + n.Summary),
	}
	if run := n.CheckSuite.WorkflowRun; run != nil {
		check.Name = run.Workflow.Name + " / " + check.Name
		check.Job = n.DatabaseID
	}
	switch cmp.Or(n.Conclusion, n.State) {
	case "SUCCESS", "NEUTRAL", "SKIPPED":
		check.Outcome = Passed
	case "FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE", "ACTION_REQUIRED", "CANCELLED":
		check.Outcome = Failed
	}
	return check
}
