package backup

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
	"teamroom/room/blob"
	"teamroom/room/store"
)

// verify checks the key, the store and the attachments. It gives no row for a store that it had to repair.
func (d Deps) verify(req *serve.Request, in api.VerifyInput) ([]api.Verified, error) {
	in.Repair = in.Repair || in.AcceptLoss
	if _, currentErr := d.Machine.Broken(); currentErr != nil && req.Team == "" {
		return nil, currentErr
	}
	if err := d.Team.verifyKey(req, in); err != nil {
		return nil, err
	}

	events, err := d.Team.Store.Verify()
	switch {
	case errors.Is(err, store.ErrDamaged) && in.Repair:
		return nil, d.repairStore(req, in, err)
	case errors.Is(err, store.ErrDamaged):
		return nil, fmt.Errorf("%w; `teamroom verify --repair` sets it aside, keeps what is sound, and gets the rest from teammates", err)
	case err != nil:
		return nil, err
	}

	if err := d.Team.verifyNothingWasLost(req, in); err != nil {
		return nil, err
	}
	if err := d.Team.verifyAttachments(req, in); err != nil {
		return nil, err
	}
	return []api.Verified{{Team: d.Team.Store.Rules().Name, Events: events}}, nil
}

func (t Team) verifyKey(req *serve.Request, in api.VerifyInput) error {
	damage := t.Folder.CheckKeyFile()
	if damage == nil || !in.Repair {
		return damage
	}
	if err := t.Folder.MendKeyFile(); err != nil {
		return err
	}
	req.Hint("This machine's key was damaged on disk, and has been written again.")
	return nil
}

func (t Team) verifyNothingWasLost(req *serve.Request, in api.VerifyInput) error {
	if !t.Folder.Refilled() {
		return nil
	}
	if !in.Repair {
		return errors.New("the store was damaged and has been repaired, so something may be missing; " +
			"`teamroom restore` adds what a backup from before that has, and `teamroom verify --repair` accepts it as it is")
	}
	req.Hint("The store was damaged earlier, and has been repaired. Commands will no longer say so.")
	return t.Folder.AcceptRefill()
}

func (d Deps) repairStore(req *serve.Request, in api.VerifyInput, damage error) error {
	req.Hint(text.Sentence(damage.Error()))
	repaired, err := d.Machine.Repair(d.Served)
	if err != nil {
		return err
	}
	req.Hint("It was set aside. What was sound is kept, and the rest comes from teammates.")
	if err := repaired.Folder.AcceptRefill(); err != nil {
		return err
	}
	return repaired.verifyAttachments(req, in)
}

// fault is what is wrong with this machine's copy of an attachment.
type fault string

const (
	damaged fault = "damaged"
	gone    fault = "gone"
)

// verifyAttachments checks the size and hash of each file that is here, and that none is gone.
func (t Team) verifyAttachments(req *serve.Request, in api.VerifyInput) error {
	attached, err := store.Read(t.Store, blob.Attached)
	if err != nil {
		return err
	}
	unmended := map[fault][]string{}
	for _, attachment := range attached {
		found, err := t.faultOf(attachment)
		if err != nil {
			return err
		}
		if found == "" {
			continue
		}
		mended, err := t.mend(req, in, attachment, found)
		if err != nil {
			return err
		}
		if !mended {
			unmended[found] = append(unmended[found], nameOf(attachment))
		}
	}
	return describeFaults(unmended, in)
}

// faultOf returns none for a copy that is sound, or that was never fetched.
func (t Team) faultOf(attachment blob.Attachment) (fault, error) {
	err := t.Attachments.Files.CheckListed(t.Store, attachment)
	switch {
	case err == nil || errors.Is(err, fs.ErrNotExist):
		return "", nil
	case errors.Is(err, blob.ErrGone):
		return gone, nil
	case errors.Is(err, blob.ErrDamaged):
		return damaged, nil
	}
	return "", err
}

// mend fetches a faulty attachment again, or else gives up on it, as far as the flags allow either.
func (t Team) mend(req *serve.Request, in api.VerifyInput, attachment blob.Attachment, found fault) (mended bool, err error) {
	if !in.Repair {
		return false, nil
	}
	if _, err := t.Attachments.Fetch(req, attachment.Message, attachment.Index); err == nil {
		req.Hintf("%s was %s, and has been fetched again.", nameOf(attachment), found)
		return true, nil
	}
	// A fetch that was cut short does not show that there is no copy.
	if err := req.Context.Err(); err != nil || !in.AcceptLoss {
		return false, err
	}
	if err := t.Attachments.Files.AcceptLoss(attachment); err != nil {
		return false, err
	}
	req.Hintf("%s is lost, and will no longer be reported.", nameOf(attachment))
	return true, nil
}

func nameOf(attachment blob.Attachment) string {
	return fmt.Sprintf("%s of message %s", blob.SafeName(attachment.File().Name), attachment.Message.ID.Short())
}

// describeFaults returns the error that names the faulty attachments and the next step, or nil if there are none.
func describeFaults(names map[fault][]string, in api.VerifyInput) error {
	var findings []string
	for _, kind := range []fault{damaged, gone} {
		if len(names[kind]) > 0 {
			count := text.Count(len(names[kind]), "attached file is", "attached files are")
			findings = append(findings, fmt.Sprintf("%s %s (%s)", count, kind, strings.Join(names[kind], ", ")))
		}
	}
	if len(findings) == 0 {
		return nil
	}
	advice := "`teamroom verify --repair` fetches good copies from teammates, and `teamroom restore` from a backup"
	if in.Repair {
		advice = "no good copy could be fetched, so try again when a teammate is online, or run `teamroom restore` with a backup; " +
			"`teamroom verify --accept-loss` gives up on them"
	}
	return fmt.Errorf("%s; %s", strings.Join(findings, ", and "), advice)
}
