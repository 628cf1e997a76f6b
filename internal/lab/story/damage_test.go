package story_test

import (
	"archive/zip"
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/story"
)

var (
	damageSeed  = flag.Uint64("damage-seed", 1, "the seed of TestOneDamagedByte")
	damageCount = flag.Int("damages", 5, "how many bytes TestOneDamagedByte changes in each file, one at a time")
)

const attachedText = "the quarterly numbers\n"

// keeper is a machine with something of each kind to lose, and a backup of it.
type keeper struct {
	*story.Machine
	// attached is the id of the message with a file.
	attached, backup string
}

func newKeeper(t *testing.T) keeper {
	k := keeper{Machine: story.Alone(t, "rin"), backup: filepath.Join(t.TempDir(), "backup.zip")}
	k.Run("config", "agents", "none")
	k.Run("space", "create", "plans")
	for i := range 12 {
		k.Run("say", fmt.Sprint("message number ", i))
	}
	k.attached = k.Run("say", "--file", k.Write("numbers.txt", attachedText), "see this")
	k.Run("react", k.attached, "+1")
	k.Run("remind", "48h", "water the plants")
	k.Run("backup", k.backup)
	return k
}

func (k keeper) attachmentCopy(t *testing.T) string {
	return crew.Must(filepath.Glob(k.State("data", "*", "files", "*")))(t)[0]
}

// tryGet saves a message's file, and gives its content as the output.
func tryGet(t *testing.T, m *story.Machine, id string) story.Result {
	result := m.Try("get", id, "--out", t.TempDir())
	if result.Code == 0 {
		result.Out = string(crew.Must(os.ReadFile(strings.Fields(result.Out)[0]))(t))
	}
	return result
}

// answers runs the commands that show all that a keeper has.
func answers(t *testing.T, m *story.Machine, attached string) []story.Result {
	return []story.Result{
		m.Try("read"), m.Try("search", "number"), m.Try("space", "list"), m.Try("remind", "list"),
		m.Try("config", "agents"), tryGet(t, m, attached), m.Try("verify"),
	}
}

// flipOneBit changes a byte that is not zero, as most of those that are hold nothing.
func flipOneBit(random *rand.Rand, sound []byte) (damaged []byte, at int) {
	for at = random.IntN(len(sound)); sound[at] == 0; {
		at = random.IntN(len(sound))
	}
	damaged = bytes.Clone(sound)
	damaged[at] ^= 1 << random.IntN(8)
	return damaged, at
}

func TestOneDamagedByte(t *testing.T) {
	t.Parallel()
	k := newKeeper(t)
	want := answers(t, k.Machine, k.attached)
	for _, answer := range want {
		if answer.Code != 0 {
			t.Fatalf("with no damage: %+v", answer)
		}
	}
	k.Stop()
	random := rand.New(rand.NewPCG(*damageSeed, 0))
	check := func(m *story.Machine, what string, at int) {
		t.Helper()
		for i, got := range answers(t, m, k.attached) {
			right := got.Code == 0 && got.Out == want[i].Out
			if !right && !strings.Contains(got.Err, "damaged") {
				t.Errorf("%s, byte %d: want %q or word of damage, got %+v", what, at, want[i].Out, got)
			}
		}
	}
	for _, file := range []string{k.Store(), k.attachmentCopy(t)} {
		for range *damageCount {
			clone := story.Alone(t, "rin")
			for _, folder := range []string{"data", "self"} {
				if err := os.CopyFS(clone.State(folder), os.DirFS(k.State(folder))); err != nil {
					t.Fatal(err)
				}
			}
			damaged, at := flipOneBit(random, crew.Must(os.ReadFile(file))(t))
			rewrite(t, strings.Replace(file, k.Home, clone.Home, 1), func([]byte) []byte { return damaged })
			check(clone, filepath.Base(file), at)
			clone.Stop()
		}
	}
	for range *damageCount {
		fresh := story.Alone(t, "rin")
		damaged, at := flipOneBit(random, crew.Must(os.ReadFile(k.backup))(t))
		restored := fresh.Try("restore", fresh.Write("backup.zip", string(damaged)))
		if restored.Code == 0 {
			check(fresh, "the backup", at)
		} else if !strings.Contains(restored.Err, "damaged") {
			t.Errorf("the backup, byte %d: %+v", at, restored)
		}
		fresh.Stop()
	}
}

func replaceText(old, with string) func([]byte) []byte {
	return func(file []byte) []byte { return bytes.ReplaceAll(file, []byte(old), []byte(with)) }
}

// flipInEntry changes the first byte of a text within one file of a backup.
func flipInEntry(t *testing.T, name, text string) func([]byte) []byte {
	return func(file []byte) []byte {
		for _, entry := range crew.Must(zip.NewReader(bytes.NewReader(file), int64(len(file))))(t).File {
			if strings.Contains(entry.Name, name) {
				content := file[crew.Must(entry.DataOffset())(t):]
				content[bytes.Index(content, []byte(text))] ^= 1
			}
		}
		return file
	}
}

func TestADamagedBackupGivesAllThatCanBeRead(t *testing.T) {
	t.Parallel()
	k := newKeeper(t)
	for _, c := range []struct {
		entry, text, refusal string
		messages             int
	}{
		{"room.db", "message number 7", "damaged in the history of rin-team", 12},
		{"room.db", "rin-team", "damaged in the history of rin-team", 13}, // the team's first rule
		{"files/", "quarterly", "damaged in the file numbers.txt", 13},
		{"device.key", "", "", 13},
	} {
		fresh := story.Alone(t, "rin")
		backup := fresh.Write("backup.zip", string(flipInEntry(t, c.entry, c.text)(crew.Must(os.ReadFile(k.backup))(t))))
		if c.refusal == "" {
			fresh.Run("restore", backup)
		} else {
			fresh.Refused(c.refusal, "restore", backup)
		}
		if got := len(story.Rows[api.Message](fresh, "read")); got != c.messages {
			t.Errorf("with %s damaged, %d messages came back", c.entry, got)
		}
		fresh.Run("say", "still here")
		fresh.Run("restore", k.backup)
		if got := tryGet(t, fresh, k.attached); got.Out != attachedText || strings.Contains(got.Err, "damaged") {
			t.Errorf("after a sound backup too, got %+v", got)
		}
	}
}

func TestABackupIsNotReplacedByLess(t *testing.T) {
	t.Parallel()
	k := newKeeper(t)
	good := crew.Must(os.ReadFile(k.backup))(t)
	k.Stop()
	rewrite(t, k.Store(), replaceText("message number 7", "message number ?"))
	if got := k.Try("backup", k.backup); got.Code != 1 || !strings.Contains(got.Err, "first, or name a new file") {
		t.Errorf("got %+v", got)
	}
	if !bytes.Equal(good, crew.Must(os.ReadFile(k.backup))(t)) {
		t.Fatal("the good backup was replaced")
	}
	k.Run("restore", k.backup)

	rewrite(t, k.attachmentCopy(t), replaceText("quarterly", "quarterlx"))
	k.Refused("without damaged files (numbers.txt)", "backup", filepath.Join(t.TempDir(), "other.zip"))
	k.Run("backup", k.backup)
	if now := crew.Must(os.ReadFile(k.backup))(t); !bytes.Contains(now, []byte(attachedText)) || !bytes.Contains(now, []byte("message number 7")) {
		t.Error("the new backup has less than the old")
	}
}

func TestABadAttachmentIsFetchedAgain(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam")
	rin, sam := all[0], keeper{Machine: all[1]}
	story.Team(all...)
	id := rin.Run("say", "--file", rin.Write("numbers.txt", attachedText), "see this")
	sam.AwaitText("general", "see this")
	tryGet(t, sam.Machine, id)
	cutShort := func(file []byte) []byte { return file[:5] }

	rewrite(t, sam.attachmentCopy(t), cutShort)
	if got := tryGet(t, sam.Machine, id); got.Out != attachedText {
		t.Errorf("got %+v", got)
	}
	rewrite(t, sam.attachmentCopy(t), replaceText("quarterly", "quarterlx"))
	sam.Refused("1 attached file is damaged (numbers.txt", "verify")
	sam.Run("verify", "--repair")
	sam.Run("verify")

	rin.Stop()
	rewrite(t, sam.attachmentCopy(t), cutShort)
	for range 2 {
		if got := tryGet(t, sam.Machine, id); got.Code != 1 || !strings.Contains(got.Err, "the copy on this machine is damaged") {
			t.Errorf("got %+v", got)
		}
	}
}

// It is not parallel, or it could take the port of another test's daemon while that restarts.
func TestWebhooksListenAfterARestore(t *testing.T) {
	old, fresh := story.Alone(t, "rin"), story.Alone(t, "rin")
	hook := story.Rows[api.Hook](old, "hook", "make", "ci")[0]
	backup := filepath.Join(t.TempDir(), "backup.zip")
	old.Run("backup", backup)
	old.Stop()
	fresh.Run("restore", backup)
	port := strings.TrimSpace(string(crew.Must(os.ReadFile(fresh.State("data", "hooks.port")))(t)))
	_, secret, _ := strings.Cut(hook.Local, "/hooks/")
	response := crew.Must(http.Post("http://127.0.0.1:"+port+"/hooks/"+secret, "application/json", strings.NewReader(`{"text":"built"}`)))(t)
	defer response.Body.Close()
	fresh.AwaitText("general", "built")
}

func TestCommandsWorkDuringASelfRepair(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Run("say", "before")
	// Only verify finds this, so no other repair begins first.
	alter(t, rin, func(tx *bolt.Tx) error { return tx.DeleteBucket([]byte("view:talk")) })
	rin.Start()

	repaired := make(chan story.Result, 1)
	go func() { repaired <- rin.Try("verify", "--repair") }()
	sent := 0
	for ; len(repaired) == 0; sent++ {
		story.Call(rin, api.Say, api.SayInput{Text: fmt.Sprint("meanwhile ", sent)})
	}
	if result := <-repaired; result.Code != 0 {
		t.Fatalf("got %+v", result)
	}
	if got := story.Rows[api.Message](rin, "read", "-n", fmt.Sprint(sent+2)); len(got) != sent+1 {
		t.Errorf("%d messages of %d are there", len(got), sent+1)
	}
}
