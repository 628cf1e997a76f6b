package mailbox

import "teamroom/room"

// take writes one piece of an envelope.
func (c *Carrier) take(who access, from room.DeviceID, piece Piece) Outcome {
	end := piece.Offset + int64(len(piece.Data))
	if !who.allows(piece.To) || len(piece.Data) == 0 || piece.Offset < 0 || end > piece.Size || piece.Size > maxEnvelope {
		return Refused
	}
	if _, isHeld := c.box.numbers[sentName{from, piece.Name}]; isHeld {
		return Kept
	}
	h := header{from: from, to: piece.To, name: piece.Name, size: piece.Size}
	unfinished := c.uploads[from]
	if piece.Offset > 0 && (unfinished == nil || unfinished.header != h || unfinished.written != piece.Offset) {
		return Refused
	}
	if !c.hasRoom(who, h) {
		return Full
	}
	var err error
	if piece.Offset == 0 && end == piece.Size {
		err = c.keepWhole(h, piece.Data)
	} else {
		err = c.keepPiece(h, piece)
	}
	if err != nil {
		c.log.Warn("cannot keep a letter", "why", err)
		return Full
	}
	if end == piece.Size {
		c.notify(piece.To)
	}
	return Kept
}

// hasRoom applies the sender's quota. Large letters leave a tenth of it to small ones, so that files never keep out messages.
// One device gets at most half, so that a laptop which is never opened keeps out nobody else's mail.
func (c *Carrier) hasRoom(who access, h header) bool {
	quota := who.Quota
	if h.size > MaxPiece {
		quota -= quota / 10
	}
	total, forDevice := sizeOnDisk(h.size), sizeOnDisk(h.size)
	for route, used := range c.box.used {
		if who.people[route.from] != who.people[h.from] {
			continue
		}
		total += used
		if route.to == h.to {
			forDevice += used
		}
	}
	return total <= quota && forDevice <= quota/2
}

func (c *Carrier) keepWhole(h header, envelope []byte) error {
	file, err := c.box.create()
	if err != nil {
		return err
	}
	if _, err := file.Write(envelope); err != nil {
		discard(file)
		return err
	}
	return c.box.commit(file, h, c.store.Now())
}

func (c *Carrier) keepPiece(h header, piece Piece) error {
	if piece.Offset == 0 {
		c.dropUpload(h.from)
		file, err := c.box.create()
		if err != nil {
			return err
		}
		c.uploads[h.from] = &upload{file: file, header: h}
	}
	unfinished := c.uploads[h.from]
	n, err := unfinished.file.Write(piece.Data)
	unfinished.written += int64(n)
	if err == nil && unfinished.written < h.size {
		return nil
	}
	defer c.dropUpload(h.from)
	if err != nil {
		return err
	}
	return c.box.commit(unfinished.file, h, c.store.Now())
}
