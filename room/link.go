package room

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// LinkScheme begins every link.
const LinkScheme = "teamroom://"

// LinkKind is what a link names.
type LinkKind string

// The kinds of link.
const (
	TeamLink    LinkKind = "team"
	SpaceLink   LinkKind = "space"
	ThreadLink  LinkKind = "thread"
	MessageLink LinkKind = "m"
	SheetLink   LinkKind = "sheet"
)

// Link is teamroom://KIND/NAME. A sheet's may go on with /OF, and any with ?team= and ?text=.
type Link struct {
	Kind LinkKind
	// Name is a name, or the start of an id.
	Name, Of string
	// Team is looked in alone, if it is given. Text is for the field.
	Team, Text string
}

func (l Link) String() string {
	query := url.Values{}
	for name, value := range map[string]string{"team": l.Team, "text": l.Text} {
		if value != "" {
			query.Set(name, value)
		}
	}
	link := LinkScheme + string(l.Kind) + "/" + url.PathEscape(l.Name) + strings.TrimSuffix("/"+url.PathEscape(l.Of), "/")
	return strings.TrimSuffix(link+"?"+query.Encode(), "?")
}

// InLink is enough of an id to find it by.
func (r Ref[Of]) InLink() string { return fmt.Sprintf("%.12s", r.String()) }

// LinkToThread returns the link that opens a message's thread.
func LinkToThread(message ID) string { return Link{Kind: ThreadLink, Name: message.InLink()}.String() }

// IsLink reports whether a text is meant as one.
func IsLink(text string) bool { return strings.HasPrefix(strings.ToLower(text), LinkScheme) }

// ParseLink reads one.
func ParseLink(text string) (Link, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || !IsLink(strings.TrimSpace(text)) {
		u = &url.URL{}
	}
	l := Link{Kind: LinkKind(strings.ToLower(u.Host)), Team: u.Query().Get("team"), Text: u.Query().Get("text")}
	l.Name, l.Of, _ = strings.Cut(strings.Trim(u.Path, "/"), "/")
	if l.Name == "" || len(text) > MaxText || !slices.Contains([]LinkKind{TeamLink, SpaceLink, ThreadLink, MessageLink, SheetLink}, l.Kind) {
		return l, errors.New("that is not a teamroom link; a link is " + LinkScheme +
			" and then team/, space/, thread/, m/ or sheet/, and a name or an id")
	}
	return l, nil
}

var ownLink = regexp.MustCompile(LinkScheme + `[^\s<>()"` + "`" + `]*[^\s<>()"` + "`" + `.,;:!?'*_\]]`)

// Linked returns the links in a text.
func Linked(text string) []string { return ownLink.FindAllString(text, MaxFiles) }
