package mailbox

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

func TestAMessageAndItsFilesGoThroughTheMailbox(t *testing.T) {
	tm := newTeam(t, DefaultQuota)
	sam, kim := tm.admit("sam"), tm.admit("kim")
	largest, tooLarge := strings.Repeat("x", MaxFileSize), strings.Repeat("y", MaxFileSize+1)
	long := strings.Repeat("word ", 13_000)
	first, second, third := sam.write(kim, "hello", "6 byte"), sam.write(kim, long, largest), sam.write(kim, "the video", tooLarge)
	if state := sam.state(first); len(state.For) > 0 || state.Full {
		t.Errorf("before the mailbox has it, it is %+v", state)
	}
	sam.visit()
	for _, e := range []room.Event{first, second, third} {
		if !slices.Equal(sam.state(e).For, []room.PersonID{kim.Me().ID}) || sam.isDelivered(e) {
			t.Errorf("in the mailbox, it is %+v", sam.state(e))
		}
	}
	if sam.state(second).FileWaits || !sam.state(third).FileWaits {
		t.Error("the wrong file is said to stay with sam")
	}

	tm.restart()
	kim.visit()
	if len(kim.texts()) != 3 || kim.file(first) != "6 byte" || kim.file(second) != largest || kim.file(third) != "" {
		t.Errorf("kim has %d messages, and the files %.10q", len(kim.texts()), []string{kim.file(first), kim.file(second), kim.file(third)})
	}
	sam.visit()
	tm.requireLetters(0)
	queued := crew.Look(sam.Member, func(tx *store.Tx) []Entry { return slices.Collect(entriesAfter(tx, kim.Device(), 0)) })
	if !sam.isDelivered(first) || len(queued) > 0 || kim.dropped() != (Dropped{}) {
		t.Errorf("sam still queues %v, and kim dropped %+v", queued, kim.dropped())
	}
}

func TestWhatTheMailboxMayReadIsNotMailed(t *testing.T) {
	tm := newTeam(t, DefaultQuota)
	sam, kim := tm.admit("sam"), tm.admit("kim")
	sam.Take(tm.rin)
	sam.Say("in the open", room.ID{})
	sam.SayIn(sam.Create("plans", kim.Member, tm.rin), "with rin")
	sam.visit()
	tm.requireLetters(0)
}

func TestWhatWaitedGoesOnceThereIsAMailbox(t *testing.T) {
	tm := newTeam(t, DefaultQuota)
	tm.rin.Do(TurnOff())
	sam, kim := tm.admit("sam"), tm.admit("kim")
	sam.write(kim, "hello")
	sam.visit()
	if len(sam.requests) > 0 {
		t.Fatalf("with no mailbox, sam asked %+v", sam.requests)
	}
	tm.rin.Do(TurnOn(DefaultQuota))
	sam.visit()
	kim.visit()
	kim.requireTexts("hello")
}

func TestOnlyAnAdminsMachineIsTheMailbox(t *testing.T) {
	tm := newTeam(t, DefaultQuota)
	sam := tm.admit("sam")
	current := func() room.DeviceID {
		sam.syncTeam()
		return crew.Look(tm.rin, Current).Device
	}
	sam.Do(TurnOn(DefaultQuota))
	if current() != tm.rin.Device() {
		t.Fatal("a member took over the mailbox")
	}
	tm.rin.Cast(sam.Member, rules.Admin)
	if current() != tm.rin.Device() {
		t.Fatal("what sam wrote as a member counts now")
	}
	sam.Do(TurnOn(DefaultQuota))
	if current() != sam.Device() {
		t.Fatal("an admin could not move the mailbox")
	}
	tm.rin.Cast(sam.Member, rules.Member)
	if !current().IsZero() {
		t.Fatal("there is a mailbox after its owner's demotion")
	}
	tm.rin.Cast(sam.Member, rules.Admin)
	if !current().IsZero() {
		t.Fatal("a promotion turned the mailbox on again")
	}
}

func TestADeletionTakesThePlaceOfItsMessage(t *testing.T) {
	tm := newTeam(t, DefaultQuota)
	sam, kim := tm.admit("sam"), tm.admit("kim")
	read := sam.write(kim, "read, then deleted")
	sam.visit()
	kim.visit()
	unread := sam.write(kim, "never read", "its file")
	sam.Do(room.Edited.Draft(crew.On(unread), room.Edit{Text: "never read, edited"}))
	client := sam.client()
	sam.work(client, unlimited)

	sam.Do(room.Deleted.Draft(crew.On(read), struct{}{}))
	sam.Do(room.Deleted.Draft(crew.On(unread), struct{}{}))
	sam.work(client, unlimited)
	for _, envelope := range tm.letters() {
		_, content, err := kim.identity().open(envelope)
		if err != nil || content.File != nil || bytes.Contains(content.Event.Body, []byte("never read")) {
			t.Errorf("the mailbox still holds %+v (%v)", content, err)
		}
	}
	kim.visit()
	kim.requireTexts()
	if !kim.Stored(unread.ID).Erased() || kim.file(unread) != "" {
		t.Error("kim has some of the deleted message")
	}
}

func TestAFullMailboxLeavesAMessageWithItsSender(t *testing.T) {
	const share = 5
	tm := newTeam(t, 2*share*blockSize)
	sam, kim, lee := tm.admit("sam"), tm.admit("kim"), tm.admit("lee")
	var texts []string
	var last room.Event
	for i := range 2 * share {
		texts = append(texts, fmt.Sprint("message ", i))
		last = sam.write(kim, texts[i])
	}
	toLee := sam.write(lee, "hello")
	client := sam.client()
	sam.work(client, unlimited)
	if state := sam.state(last); !state.Full || len(state.For) > 0 || sam.isDelivered(last) {
		t.Errorf("the last message is %+v", state)
	}
	if state := sam.state(toLee); state.Full || len(state.For) != 1 {
		t.Errorf("kim's mail keeps out lee's, which is %+v", state)
	}
	for range 3 {
		before := tm.carrier.EditionFor(sam.Device())
		kim.visit()
		if tm.carrier.EditionFor(sam.Device()) == before {
			t.Fatal("sam is not told that there is room")
		}
		client.Notify()
		sam.work(client, unlimited)
	}
	kim.requireTexts(texts...)
}

func TestFilesNeverKeepOutMessages(t *testing.T) {
	tm := newTeam(t, 2_000_000)
	sam, kim := tm.admit("sam"), tm.admit("kim")
	var last room.Event
	for range 12 {
		last = sam.write(kim, "a photo", strings.Repeat("x", 99_000))
		sam.visit()
	}
	words := sam.write(kim, "and words")
	sam.visit()
	if !sam.state(last).Full || sam.state(words).Full {
		t.Errorf("the last photo is %+v, and the words %+v", sam.state(last), sam.state(words))
	}
}

func TestAMessageOvertakesAFile(t *testing.T) {
	tm := newTeam(t, DefaultQuota)
	sam, kim := tm.admit("sam"), tm.admit("kim")
	contents := strings.Repeat("x", 10*MaxPiece)
	photo := sam.write(kim, "a photo", contents)
	client := sam.client()
	for moved := 0; moved < 3; {
		if crew.Must(client.Step(t.Context(), Limits{Piece: 1000}))(t).Moved {
			moved++
		}
	}
	words := sam.write(kim, "and words")
	sam.work(client, Limits{InCall: true})
	if len(sam.state(photo).For) > 0 || len(sam.state(words).For) == 0 {
		t.Fatalf("the photo is %+v, and the words %+v", sam.state(photo), sam.state(words))
	}
	sam.write(kim, strings.Repeat("long ", MaxPiece/5))
	sam.work(client, unlimited)
	kim.visit()
	if kim.file(photo) != contents {
		t.Error("the file did not go on")
	}
}

func TestWithNoRoomAFileStaysUntilItIsOpened(t *testing.T) {
	tm := newTeam(t, DefaultQuota)
	sam, kim := tm.admit("sam"), tm.admit("kim")
	first := sam.write(kim, strings.Repeat("x", MaxPiece), strings.Repeat("1", 400_000))
	second := sam.write(kim, "second", strings.Repeat("2", 500_000))
	sam.visit()
	kim.syncTeam()
	client := kim.client()
	kim.work(client, Limits{Piece: MaxPiece, NoRoom: true})
	if len(kim.texts()) != 2 || kim.file(first)+kim.file(second) != "" {
		t.Fatalf("kim has %d messages, and %d bytes of files", len(kim.texts()), len(kim.file(first)+kim.file(second)))
	}
	kim.work(client, Limits{Piece: MaxPiece, NoRoom: true, InCall: true, Opened: 500_000})
	if kim.file(first) != "" || len(kim.file(second)) != 500_000 {
		t.Errorf("kim has %d bytes of the first, and %d of the opened one", len(kim.file(first)), len(kim.file(second)))
	}
}

func TestAFileThatCannotBeReadIsTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tm := newTeam(t, DefaultQuota)
		sam, kim := tm.admit("sam"), tm.admit("kim")
		photo := sam.write(kim, "a photo", "its bytes")
		message, _ := room.Said.Read(photo)
		path := sam.files.Path(sam.Device(), message.Files[0])
		tm.must(os.Rename(path, path+".away"))
		client := sam.client()
		due := sam.work(client, unlimited).Due
		tm.must(os.Rename(path+".away", path))
		time.Sleep(time.Until(due))
		sam.work(client, unlimited)
		kim.visit()
		if kim.file(photo) != "its bytes" {
			t.Error("kim lacks the file")
		}
	})
}

func TestOneMachineOfAPersonEndsTheWait(t *testing.T) {
	tm := newTeam(t, DefaultQuota)
	sam, kim := tm.admit("sam"), tm.admit("kim")
	spare := &machine{Member: kim.Pair(), team: tm}
	kim.syncTeam()
	spare.publishKey()
	hello := sam.write(kim, "hello")
	sam.visit()
	kim.visit()
	sam.visit()
	tm.requireLetters(2)
	if state := sam.state(hello); len(state.For) > 0 {
		t.Errorf("though kim has it, it is %+v", state)
	}
}

func TestALetterIsWithdrawnOnceItsEventHasGoneDirectly(t *testing.T) {
	tm := newTeam(t, DefaultQuota)
	sam, kim := tm.admit("sam"), tm.admit("kim")
	sam.write(kim, "hello")
	client := sam.client()
	sam.work(client, unlimited)
	tm.requireLetters(2)
	tm.must(sam.Update(func(tx *store.Tx) error {
		Dequeue(tx, EventsFor(tx, kim.Device()))
		return nil
	}))
	sam.work(client, unlimited)
	tm.requireLetters(0)
}

func TestNoFileIsExpectedOfAMailboxThatIsOff(t *testing.T) {
	tm := newTeam(t, DefaultQuota)
	sam, kim := tm.admit("sam"), tm.admit("kim")
	sam.write(kim, "a photo", strings.Repeat("x", 2*MaxPiece))
	sam.visit()
	kim.syncTeam()
	client := kim.client()
	kim.work(client, Limits{InCall: true})
	if !client.Uncollected().Fit(2 * MaxPiece) {
		t.Fatal("kim expects no file")
	}
	tm.rin.Do(TurnOff())
	kim.syncTeam()
	kim.work(client, unlimited)
	if len(client.Uncollected()) > 0 {
		t.Error("kim still expects it")
	}
}

func TestAConnectedMachineHasTimeToAnswer(t *testing.T) {
	tm := newTeam(t, DefaultQuota)
	sam, kim := tm.admit("sam"), tm.admit("kim")
	sam.connected[kim.Device()] = time.Now().Add(time.Hour) // so that no pause of this test's uses up the time
	hello := sam.write(kim, "hello")
	client := sam.client()
	if progress := sam.work(client, unlimited); !progress.Due.Equal(sam.connected[kim.Device()].Add(eventGrace)) {
		t.Errorf("it is due at %v", progress.Due)
	}
	tm.requireLetters(0)
	delete(sam.connected, kim.Device())
	sam.work(client, unlimited)
	if len(sam.state(hello).For) == 0 {
		t.Error("it was not left when the connection ended")
	}
}

func TestDamagedMailIsCountedAndComesAgain(t *testing.T) {
	tm := newTeam(t, DefaultQuota)
	sam, kim := tm.admit("sam"), tm.admit("kim")
	hello := sam.write(kim, "hello", strings.Repeat("x", 2*MaxPiece))
	sam.visit()
	letters := tm.letters()
	for path, envelope := range letters {
		letters[path] = envelope[:len(envelope)-1]
	}
	tm.putBack(letters)
	kim.visit()
	kim.requireTexts()
	tm.requireLetters(0)
	if got := kim.dropped(); got != (Dropped{Damaged: 3}) {
		t.Errorf("kim dropped %+v", got)
	}
	sam.visit()
	if sam.isDelivered(hello) {
		t.Error("sam takes it to have arrived")
	}
	kim.visit()
	kim.requireTexts("hello")
}

func TestMailForAnotherMachineIsCounted(t *testing.T) {
	tm := newTeam(t, DefaultQuota)
	sam, kim, lee := tm.admit("sam"), tm.admit("kim"), tm.admit("lee")
	sam.write(kim, "hello")
	sam.visit()
	meant, other := kim.Device(), lee.Device()
	for path := range tm.letters() {
		tm.must(os.Rename(path, strings.Replace(path, hex.EncodeToString(meant[:]), hex.EncodeToString(other[:]), 1)))
	}
	tm.restart()
	lee.visit()
	lee.requireTexts()
	if got := lee.dropped(); got != (Dropped{Misaddressed: 2}) {
		t.Errorf("lee dropped %+v", got)
	}
}

func TestAnUnsoundEventSpoilsOnlyItsOwnLetter(t *testing.T) {
	tm := newTeam(t, DefaultQuota)
	sam, kim := tm.admit("sam"), tm.admit("kim")
	forged := sam.write(kim, "hello").Sealed
	forged.Sig = make([]byte, len(forged.Sig))
	envelope := crew.Must(sam.identity().seal(kim.Device(), kim.identity().opening.PublicKey(), letter{Event: &forged}))(t)
	tm.carrier.Answer(sam.Device(), Request{Leave: []Piece{{To: kim.Device(), Size: int64(len(envelope)), Data: envelope}}})
	sam.visit()
	kim.visit()
	kim.requireTexts("hello")
	if got := kim.dropped(); got != (Dropped{Damaged: 1}) {
		t.Errorf("kim dropped %+v", got)
	}
}

func TestARestoredMailboxDoublesNothingAndLosesNothing(t *testing.T) {
	tm := newTeam(t, DefaultQuota)
	sam, kim := tm.admit("sam"), tm.admit("kim")
	first := sam.write(kim, "first")
	sam.visit()
	earlier := tm.letters()
	kim.visit()
	sam.write(kim, "second")
	sam.visit()

	tm.must(os.RemoveAll(tm.dir))
	tm.must(os.Mkdir(tm.dir, 0o700))
	tm.putBack(earlier)
	kim.visit()
	kim.requireTexts("first")
	if got := kim.dropped(); got != (Dropped{Replayed: 2}) || !sam.isDelivered(first) {
		t.Errorf("kim dropped %+v", got)
	}
	sam.visit()
	kim.visit()
	kim.requireTexts("first", "second")
}

func TestMailWaitsForAMachineWithNoKey(t *testing.T) {
	tm := newTeam(t, DefaultQuota)
	sam, kim := tm.admit("sam"), tm.admitReleased("kim")
	hello := sam.write(kim, "hello")
	sam.visit()
	tm.requireLetters(0)
	if state := sam.state(hello); len(state.For) > 0 || state.Full {
		t.Errorf("it is %+v", state)
	}
	kim.publishKey()
	sam.visit()
	kim.visit()
	kim.requireTexts("hello")
}

func TestOneWhoOptsOutKeepsTheirConversationsOut(t *testing.T) {
	tm := newTeam(t, DefaultQuota)
	sam, kim, lee := tm.admit("sam"), tm.admit("kim"), tm.admit("lee")
	sam.syncTeam()
	plans := sam.Create("plans", kim.Member, lee.Member)
	inPlans := sam.SayIn(plans, "for both")
	sam.visit()
	kim.Do(OptOut(true))
	kim.write(lee, "from kim")
	kim.visit()
	if len(kim.requests) > 0 {
		t.Errorf("kim asked %+v", kim.requests)
	}
	sam.visit()
	tm.requireLetters(0)
	if state := sam.state(inPlans); len(state.For) > 0 {
		t.Errorf("it is %+v", state)
	}
	sam.write(lee, "for lee")
	sam.visit()
	lee.visit()
	lee.requireTexts("for lee")
}

func TestWhoIsOutCollectsNothing(t *testing.T) {
	for name, putOut := range map[string]func(tm *team, kim *machine){
		"removed": func(tm *team, kim *machine) { tm.rin.Kick(kim.Member) },
		"revoked": func(tm *team, kim *machine) {
			other := kim.Pair()
			other.Do(crew.Rule(other, room.TeamStream(), rules.Revoked, rules.Revocation{Device: kim.Device()}))
			tm.rin.Take(kim.Member)
			tm.rin.Take(other)
		},
	} {
		t.Run(name, func(t *testing.T) {
			tm := newTeam(t, DefaultQuota)
			sam, kim := tm.admit("sam"), tm.admit("kim")
			sam.write(kim, "hello")
			sam.visit()
			waiting := tm.carrier.Answer(kim.Device(), Request{CollectAfter: new(Number)}).Collected
			putOut(tm, kim)
			// kim's machine has not heard, and the mailbox has not swept.
			reply := tm.carrier.Answer(kim.Device(), Request{CollectAfter: new(Number), Read: &Reading{Number: waiting[0].Number, Size: 99}})
			if len(reply.Collected)+len(reply.Data) > 0 {
				t.Errorf("kim got %+v", reply)
			}
			tm.must(tm.carrier.Sweep())
			tm.requireLetters(0)
		})
	}
}

func TestSomeoneWhoIsPutOutOfASpaceCollectsOnlyThat(t *testing.T) {
	tm := newTeam(t, DefaultQuota)
	sam, kim := tm.admit("sam"), tm.admit("kim")
	sam.syncTeam()
	plans := sam.Create("plans", kim.Member)
	sam.visit()
	kim.visit()
	sam.SayIn(plans, "the plan")
	sam.visit()
	sam.Do(crew.Rule(sam.Member, room.RulesOf(plans), rules.Seated, rules.Seating{Person: kim.Me().ID}))
	sam.SayIn(plans, "without kim")
	sam.visit()
	tm.requireLetters(1)
	tm.now = tm.now.Add(time.Minute)
	kim.SayIn(plans, "too late")
	kim.visit()
	kim.requireTexts()
	if kim.Rules().MayRead(kim.Me().ID, room.TalkIn(plans)) {
		t.Error("kim has not heard")
	}
	sam.visit()
	tm.requireLetters(0)
}

func TestNobodyTouchesAnothersLetters(t *testing.T) {
	tm := newTeam(t, DefaultQuota)
	sam, kim, lee := tm.admit("sam"), tm.admit("kim"), tm.admit("lee")
	sam.write(kim, "hello")
	sam.visit()
	listed := tm.carrier.Answer(sam.Device(), Request{ListAfter: new(Number)}).Listed[0]
	reply := tm.carrier.Answer(lee.Device(), Request{
		Withdraw: []Name{listed.Name}, Discard: []Number{listed.Number}, ListAfter: new(Number), CollectAfter: new(Number),
		Read: &Reading{Number: listed.Number, Size: 99},
	})
	if len(reply.Listed)+len(reply.Collected)+len(reply.Data) > 0 {
		t.Errorf("lee got %+v", reply)
	}
	tm.requireLetters(2)
}

func TestMalformedPiecesAreRefused(t *testing.T) {
	tm := newTeam(t, DefaultQuota)
	sam, kim := tm.admit("sam"), tm.admit("kim")
	data := []byte("data")
	for _, piece := range []Piece{
		{To: room.DeviceID{7}, Size: 4, Data: data},
		{To: kim.Device(), Size: 3, Data: data},
		{To: kim.Device(), Size: 0},
		{To: kim.Device(), Size: maxEnvelope + 1, Data: data},
		{To: kim.Device(), Size: 8, Offset: 4, Data: data},
		{To: kim.Device(), Size: 8, Offset: -4, Data: data},
	} {
		if got := tm.carrier.Answer(sam.Device(), Request{Leave: []Piece{piece}}).Outcomes; !slices.Equal(got, []Outcome{Refused}) {
			t.Errorf("%+v gave %v", piece, got)
		}
	}
	tm.requireLetters(0)
}

func TestMailGoesAfterThirtyDaysOrWithTheMailbox(t *testing.T) {
	tm := newTeam(t, DefaultQuota)
	sam, kim := tm.admit("sam"), tm.admit("kim")
	old := sam.write(kim, "old")
	sam.visit()
	tm.now = tm.now.Add(KeepFor - time.Hour)
	recent := sam.write(kim, "recent")
	sam.visit()
	tm.requireLetters(3)
	tm.now = tm.now.Add(2 * time.Hour)
	sam.visit()
	tm.requireLetters(1)
	if len(sam.state(old).For) > 0 || sam.isDelivered(old) || len(sam.state(recent).For) == 0 {
		t.Errorf("the old one is %+v, and the recent one %+v", sam.state(old), sam.state(recent))
	}

	tm.rin.Do(TurnOff())
	tm.must(tm.carrier.Sweep())
	tm.requireLetters(0)
	tm.rin.Do(TurnOn(DefaultQuota))
	sam.syncTeam()
	if state := sam.state(recent); len(state.For) > 0 {
		t.Errorf("in a mailbox that was emptied, it is %+v", state)
	}
	sam.visit()
	kim.visit()
	kim.requireTexts("recent")
}
