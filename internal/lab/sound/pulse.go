package sound

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"teamroom/internal/lab/await"
)

// Rig is a PulseAudio with a microphone and a speaker. They are the two channels of
// one device, so what is said and what is heard have one clock.
type Rig struct {
	// Env is the variable by which a program finds it.
	Env string

	t   testing.TB
	dir string
	mu  sync.Mutex
	raw []byte
}

const modules = `load-module module-native-protocol-unix socket=%s/s auth-anonymous=1
load-module module-null-sink sink_name=rig rate=48000 channels=2 norewinds=1
load-module module-remap-sink sink_name=mouth master=rig channels=1 channel_map=mono master_channel_map=front-left remix=no sink_properties=device.description=Mouth
load-module module-remap-sink sink_name=spk master=rig channels=1 channel_map=mono master_channel_map=front-right remix=no sink_properties=device.description=Loudspeaker
load-module module-remap-source source_name=mic master=rig.monitor channels=1 channel_map=mono master_channel_map=front-left remix=no source_properties=device.description=Desk
set-default-sink spk
set-default-source mic
`

// NewRig starts one, and records all of it.
func NewRig(t testing.TB) *Rig {
	t.Helper()
	dir, err := os.MkdirTemp("", "rig") //nolint:usetesting // a test's own folder is too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	r := &Rig{Env: "PULSE_SERVER=unix:" + dir + "/s", t: t, dir: dir}
	if err := os.WriteFile(filepath.Join(dir, "rig.pa"), fmt.Appendf(nil, modules, dir), 0o600); err != nil {
		t.Fatal(err)
	}
	r.keep(r.command("pulseaudio", "-n", "-F", dir+"/rig.pa", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm=yes"))
	await.That(t, "PulseAudio", func() bool {
		out, _ := r.command("pactl", "get-default-source").Output()
		return string(out) == "mic\n"
	})
	record := r.command("parec", "-d", "rig.monitor", "--format=float32le", "--rate=48000", "--channels=2", "--latency-msec=20")
	record.Stdout = r
	r.keep(record)
	await.That(t, "its recording", func() bool { said, _ := r.Recorded(); return len(said) > 0 })
	return r
}

func (r *Rig) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Env = []string{r.Env, "HOME=" + r.dir, "XDG_RUNTIME_DIR=" + r.dir, "DBUS_SYSTEM_BUS_ADDRESS=unix:path=" + r.dir + "/none"}
	return cmd
}

func (r *Rig) keep(cmd *exec.Cmd) {
	r.t.Helper()
	if err := cmd.Start(); err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
}

// Control runs pactl.
func (r *Rig) Control(args ...string) string {
	r.t.Helper()
	out, err := r.command("pactl", args...).CombinedOutput()
	if err != nil {
		r.t.Fatalf("pactl %q: %v: %s", args, err, out)
	}
	return string(bytes.TrimSpace(out))
}

// Write takes the recording.
func (r *Rig) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.raw = append(r.raw, p...)
	return len(p), nil
}

const pairSize = 8

// Forget drops what has been recorded.
func (r *Rig) Forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.raw = r.raw[len(r.raw)-len(r.raw)%pairSize:]
}

// Recorded returns what the microphone and the speaker have had since.
func (r *Rig) Recorded() (said, heard []float32) {
	r.mu.Lock()
	defer r.mu.Unlock()
	both := make([]float32, len(r.raw)/pairSize*2)
	_, _ = binary.Decode(r.raw, binary.LittleEndian, both) // it is as long as that
	for i := 0; i < len(both); i += 2 {
		said, heard = append(said, both[i]), append(heard, both[i+1])
	}
	return said, heard
}

// Heard is the speaker's part of that.
func (r *Rig) Heard() []float32 {
	_, heard := r.Recorded()
	return heard
}

// Say plays a sound into the microphone, and returns at its end.
func (r *Rig) Say(sound []float32) { r.play("mouth", sound) }

func (r *Rig) play(sink string, sound []float32) {
	raw, _ := binary.Append(nil, binary.LittleEndian, sound) // any floats can be
	cmd := r.command("pacat", "-d", sink, "--format=float32le", "--rate=48000", "--channels=1", "--latency-msec=200")
	cmd.Stdin = bytes.NewReader(raw)
	if out, err := cmd.CombinedOutput(); err != nil {
		r.t.Errorf("pacat: %v: %s", err, out)
	}
}
