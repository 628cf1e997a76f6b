package welcome

import (
	"context"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
)

// stage is one of the welcome's four parts. A part may have several pages.
type stage int

const (
	nameStage stage = iota
	teamStage
	projectStage
	agentStage
)

var stageNames = []string{"Name", "Team", "Project", "Agent"}

// maxAgents is the most agents that are offered for a try.
const maxAgents = 3

// page is what one step shows: a question to type the answer to, or some choices.
type page struct {
	stage           stage
	question, about string
	// answer, if set, takes what is typed, and placeholder stands there until something is.
	answer      func(typed string)
	placeholder string
	choices     []choice
	// skip is the words for going on without an answer or a choice, to next. A nil next ends the welcome.
	skip string
	next func() page
}

type choice struct {
	label string
	do    func()
}

func (s *screen) askName() page {
	you := s.State.Overview.Team.You
	return page{
		stage: nameStage, question: "What should your team call you?", about: "People and agents will @mention you by this name.",
		placeholder: you, skip: "keeps it", next: s.offerTeam,
		answer: func(typed string) {
			handle := asName(typed)
			s.call("Saving…", setNames(api.InitInput{Name: handle}), func() {
				s.handle = handle
				s.goTo(s.offerTeam)
			})
		},
	}
}

// asName makes "Kit Lee" a name that can be mentioned. What has nothing usable is left for the daemon to refuse.
func asName(typed string) string {
	if name := room.Slug(strings.ToLower(typed)); name != "" {
		return name
	}
	return typed
}

func setNames(in api.InitInput) func(context.Context, api.Client) error {
	return func(ctx context.Context, client api.Client) error {
		_, err := api.Init.Call(ctx, client, in)
		return err
	}
}

func (s *screen) offerTeam() page {
	return page{
		stage: teamStage, question: "Start a team, or join one?",
		about: "Teammates connect directly, over Tailscale. You can also work alone with your agents.",
		skip:  "Skip for now", next: s.offerProject,
		choices: []choice{
			{"Start a team", func() { s.goTo(s.askTeamName) }},
			{"Join a team with an invite code", func() { s.goTo(s.askCode) }},
		},
	}
}

func (s *screen) askTeamName() page {
	return page{
		stage: teamStage, question: "What is your team called?", about: "Invite people at any time, with /team invite.",
		placeholder: s.State.Overview.Team.Name, skip: "keeps it", next: s.offerProject,
		answer: func(typed string) {
			s.call("Saving…", setNames(api.InitInput{TeamName: asName(typed)}), func() { s.goTo(s.offerProject) })
		},
	}
}

func (s *screen) askCode() page {
	about := "A teammate makes one for you with /team invite. Their machine must be awake."
	if problem := s.State.Overview.Problem; problem != "" {
		about = text.Sentence(problem)
	}
	return page{
		stage: teamStage, question: "Paste your invite code", about: about,
		placeholder: "tr1…", skip: "goes back", next: s.offerTeam, answer: s.join,
	}
}

func (s *screen) join(code string) {
	handle := s.handle
	job := func(ctx context.Context, client api.Client) error {
		if _, err := api.Join.Call(ctx, client, api.JoinInput{Code: code}); err != nil || handle == "" {
			return err
		}
		// The joined team is the current one. If the name is taken there, the one that the inviter chose stays.
		client.Team = ""
		_ = setNames(api.InitInput{Name: handle})(ctx, client)
		return nil
	}
	s.call("Joining…", job, func() {
		s.Router.Send(api.TeamEffect{})
		s.goTo(s.offerProject)
		s.news = "You have joined the team."
	})
}

// repositoryCard returns the daemon's advice to give a repository to a space, if it has any.
func (s *screen) repositoryCard() (room.Card, bool) {
	for _, card := range s.State.Overview.Cards {
		if card.Advice && len(card.Actions) > 0 && card.Actions[0].Command == api.SpaceAdd.Name {
			return card, true
		}
	}
	return room.Card{}, false
}

// offerProject is the last step's page if there is no repository to offer.
func (s *screen) offerProject() page {
	card, found := s.repositoryCard()
	if !found {
		return s.offerAgent()
	}
	action := card.Actions[0]
	return page{
		stage: projectStage, question: card.Title, about: card.Body + "\n" + card.Note, skip: "Skip for now", next: s.offerAgent,
		choices: []choice{{label: action.Label, do: func() { s.addProject(action) }}},
	}
}

func (s *screen) addProject(action room.Action) {
	var openSpace api.Effect
	job := func(ctx context.Context, client api.Client) error {
		return api.Bind(api.SpaceAdd).RunArgs(ctx, client, action.Args, func(row api.Row) error {
			openSpace = row.Effect
			return nil
		})
	}
	// The card goes before the answer comes, which must not turn the page.
	asked := s.step()
	s.step = func() page { return asked }
	s.call("Adding it…", job, func() {
		s.Router.Send(openSpace)
		s.goTo(s.offerAgent)
	})
}

func (s *screen) offerAgent() page {
	overview := &s.State.Overview
	request := "Say hello, and tell me what you can do here."
	if s.State.SpaceAt(s.State.Place).Folder != "" {
		request = "Give me a short tour of this repository."
	}
	var choices []choice
	for _, agent := range overview.Agents {
		if agent.Owner != overview.Team.You || len(choices) == maxAgents {
			continue
		}
		choices = append(choices, choice{label: "Ask @" + agent.Name, do: func() {
			s.goTo(nil)
			s.Router.Send(api.TypeEffect{Text: "@" + agent.Name + " " + request})
		}})
	}
	if len(choices) == 0 {
		return page{
			stage: agentStage, question: "Bring your coding agent", skip: "Open the room",
			about: "Install Claude Code or Codex and sign in, and it appears here for you and your team to @mention. To check, type /agents.",
		}
	}
	return page{
		stage: agentStage, question: "Try your agent?", skip: "Skip, and open the room", choices: choices,
		about: "Mention an agent, and it answers in a thread. This writes a first request for you to edit and send.",
	}
}
