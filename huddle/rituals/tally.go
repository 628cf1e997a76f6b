package rituals

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"teamroom/internal/base/lazyregexp"
)

// BallotPoints is the points that each has to share out.
const BallotPoints = 25

// Ballot is one specialist's or person's points, by the number of each idea.
type Ballot struct {
	Points    map[int]int `cbor:"1,keyasint" json:"points"`
	Favourite int         `cbor:"2,keyasint" json:"favourite"`
}

// Validate implements text.Form.
func (b Ballot) Validate() error {
	sum := 0
	for _, points := range b.Points {
		if sum += points; points < 0 || points > BallotPoints {
			return fmt.Errorf("an idea gets from 0 to %d points", BallotPoints)
		}
	}
	if sum != BallotPoints {
		return fmt.Errorf("the points come to %d, and must come to %d", sum, BallotPoints)
	} else if b.Points[b.Favourite] == 0 {
		return errors.New("the favourite must be an idea that has points")
	}
	return nil
}

func (b Ballot) fits(ideas int) error {
	for n := range b.Points {
		if n < 1 || n > ideas {
			return fmt.Errorf("there is no idea %d; they go from 1 to %d", n, ideas)
		}
	}
	return b.Validate()
}

var pair = lazyregexp.New(`#?(\d{1,4}) *[=:] *(\d{1,4})[ ,;]*`)

// ParseBallot reads "1=10 3=15". The favourite is the idea with most, or the first of those.
func ParseBallot(typed string) (Ballot, error) {
	b := Ballot{Points: map[int]int{}}
	for _, m := range pair.FindAllStringSubmatch(typed, -1) {
		n, _ := strconv.Atoi(m[1])
		points, _ := strconv.Atoi(m[2])
		if b.Points[n] += points; b.Points[n] > b.Points[b.Favourite] {
			b.Favourite = n
		}
	}
	if pair.ReplaceAllString(typed, "") != "" {
		return b, errors.New("give each idea's number and its points, such as 1=10 3=15")
	}
	return b, b.Validate()
}

// Score is how an idea stands.
type Score struct{ Idea, Points, Favourites int }

func (a Score) compare(b Score) int { return cmp.Or(b.Points-a.Points, b.Favourites-a.Favourites) }

// Tally orders some ideas by points, then by favourites, then as they were.
func Tally(ideas int, ballots []Ballot) []Score {
	scores := make([]Score, ideas)
	for i := range scores {
		scores[i].Idea = i + 1
		for _, b := range ballots {
			if scores[i].Points += b.Points[i+1]; b.Favourite == i+1 {
				scores[i].Favourites++
			}
		}
	}
	slices.SortStableFunc(scores, Score.compare)
	return scores
}
