package mailbox

import "context"

// leaveAll leaves some letters in their order, small ones several to a request, and returns what became of each.
func leaveAll(ctx context.Context, link Link, letters []*outgoing) (outcomes []Outcome, err error) {
	for len(outcomes) < len(letters) {
		rest := letters[len(outcomes):]
		var more []Outcome
		if len(rest[0].envelope) > MaxPiece {
			more, err = leaveLarge(ctx, link, rest[0])
		} else {
			more, err = leavePieces(ctx, link, firstPieces(rest))
		}
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, more...)
	}
	return outcomes, nil
}

// firstPieces returns as many of the first letters as fit whole in one request.
func firstPieces(letters []*outgoing) (pieces []Piece) {
	size := 0
	for _, o := range letters {
		size += len(o.envelope)
		if size > MaxPiece {
			break
		}
		pieces = append(pieces, o.nextPiece(MaxPiece))
	}
	return pieces
}

func leaveLarge(ctx context.Context, link Link, o *outgoing) ([]Outcome, error) {
	for {
		piece := o.nextPiece(MaxPiece)
		outcomes, err := leavePieces(ctx, link, []Piece{piece})
		o.sent += len(piece.Data)
		if err != nil || outcomes[0] != Kept || o.sent == len(o.envelope) {
			return outcomes, err
		}
	}
}

func leavePieces(ctx context.Context, link Link, pieces []Piece) ([]Outcome, error) {
	reply, err := link.Ask(ctx, Request{Leave: pieces})
	if err != nil {
		return nil, err
	}
	if len(reply.Outcomes) != len(pieces) {
		return nil, errBadReply
	}
	return reply.Outcomes, nil
}
