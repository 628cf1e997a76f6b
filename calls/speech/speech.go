// Package speech turns sound into words and words into sound, with programs on
// this machine. They are run without a shell, and words reach them as a file or on
// their input, never as an argument.
package speech

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	pcm "github.com/go-audio/audio"
	"github.com/go-audio/wav"
	"github.com/kballard/go-shellquote"

	"teamroom/calls/audio"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
)

const (
	heardRate = 16000
	runTime   = time.Minute
	// maxSpoken is the most characters of an answer that are read out.
	maxSpoken = 700
)

// Programs is what the owner has, and has set.
type Programs struct {
	Env proc.Env
	// Folder takes passing files, and Models holds whisper.cpp's.
	Folder, Models string
	// Transcriber and Voice are commands, in which {file} is a WAV file. Each has a default.
	Transcriber, Voice string
	Vocabulary         []string
}

func (p Programs) command(setting, line string) ([]string, error) {
	words, err := shellquote.Split(line)
	if err != nil || len(words) == 0 {
		return nil, fmt.Errorf("the setting %s has a quote that is not closed", setting)
	}
	for i, word := range words {
		if strings.HasPrefix(word, "~/") {
			words[i] = p.Env.Get("HOME") + word[1:]
		}
	}
	path, found := p.Env.Find(words[0])
	if !found {
		return nil, fmt.Errorf("%s, of the setting %s, is not on the daemon's PATH", words[0], setting)
	}
	return append([]string{path}, words[1:]...), nil
}

// UsesWhisper reports whether the owner has left the transcriber at its default.
func (p Programs) UsesWhisper() bool { return p.Transcriber == "" || p.Transcriber == "default" }

// BestModel returns the one that whisper.cpp is given.
func (p Programs) BestModel() (Model, bool) { return p.Machine().Best(ModelsIn(p.Models)) }

func (p Programs) transcriber() ([]string, error) {
	if !p.UsesWhisper() {
		return p.command("transcriber", p.Transcriber)
	}
	model, found := p.BestModel()
	if !found {
		return nil, errors.New("your words are not written down; `teamroom call model` fetches a speech model")
	}
	path, err := p.FindWhisper()
	if err != nil {
		return nil, fmt.Errorf("your words are not written down, as %w", err)
	}
	return []string{path, "-m", model.Path, "-f", "{file}", "-nt", "-np", "-l", "auto", "--prompt", "{vocabulary}"}, nil
}

// FindWhisper returns the path of whisper.cpp's program, or says how to get it.
func (p Programs) FindWhisper() (string, error) {
	path, found := p.Env.Find("whisper-cli")
	if !found {
		return "", errors.New("whisper-cli is not on the daemon's PATH; " + installAdvice(runtime.GOOS))
	}
	return path, nil
}

// installAdvice says how to get whisper-cli on a system, by its GOOS.
func installAdvice(system string) string {
	if system == "darwin" {
		return "run `brew install whisper.cpp`"
	}
	return "install whisper.cpp with Homebrew or conda-forge, or from github.com/ggml-org/whisper.cpp, then run `teamroom daemon stop`"
}

// Deaf says why nothing can be transcribed, if nothing can.
func (p Programs) Deaf() error {
	_, err := p.transcriber()
	return err
}

// run runs a command on a passing file, which before may fill and after may read.
func (p Programs) run(ctx context.Context, command []string, fill map[string]string, input string, before, after func(*os.File) error) (string, error) {
	file, err := os.CreateTemp(p.Folder, "speech-*.wav")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(before(file), file.Close()); err != nil {
		return "", err
	}
	for i := range command {
		command[i] = strings.ReplaceAll(command[i], "{file}", file.Name())
		for name, value := range fill {
			command[i] = strings.ReplaceAll(command[i], "{"+name+"}", value)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, runTime)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.WaitDelay = p.Folder, p.Env, strings.NewReader(input), time.Second
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		lines := strings.Split(strings.TrimSpace(string(exit.Stderr)), "\n")
		// It is masked before it is clipped, as half a key would no longer be known.
		complaint := text.Secrets{}.Learn(strings.Join(p.Env, "\n")).Mask(lines[len(lines)-1])
		err = fmt.Errorf("%w %s", err, text.Clip(complaint, 100))
	}
	if err == nil {
		if file, err = os.Open(file.Name()); err == nil {
			err = errors.Join(after(file), file.Close())
		}
	}
	if err != nil {
		return "", fmt.Errorf("%s failed: %w", filepath.Base(command[0]), err)
	}
	return string(out), nil
}

func nothing(*os.File) error { return nil }

// noises is what whisper.cpp writes for what is no word, such as [BLANK_AUDIO].
var noises = lazyregexp.New(`\[[^\]]*\]|^\s*\([^)]*\)\s*$`)

// Transcribe returns the words of some sound.
func (p Programs) Transcribe(ctx context.Context, sound []float32) (string, error) {
	command, err := p.transcriber()
	if err != nil {
		return "", err
	}
	out, err := p.run(ctx, command, map[string]string{"vocabulary": strings.Join(p.Vocabulary, ", ")}, "", func(file *os.File) error {
		samples := &pcm.IntBuffer{Format: &pcm.Format{NumChannels: 1, SampleRate: heardRate}}
		for _, x := range audio.Resample(sound, audio.Rate, heardRate) {
			samples.Data = append(samples.Data, int(max(-1, min(1, x))*math.MaxInt16))
		}
		w := wav.NewEncoder(file, heardRate, 16, 1, 1)
		return errors.Join(w.Write(samples), w.Close())
	}, nothing)
	return text.Line(noises.ReplaceAllString(out, "")), err
}

// speakers is the programs that are looked for, each with its voices.
var speakers = []struct {
	command string
	voices  []string
}{
	{"say -v {voice} -o {file} --data-format=LEI16@22050", []string{"Samantha", "Daniel", "Karen", "Moira", "Tessa", "Fred"}},
	{"espeak-ng -v {voice} -w {file} --stdin", []string{"en-us+m3", "en-gb+f3", "en-gb+m1", "en-us+f2", "en-gb-scotland+m2", "en-us+f5"}},
	{"flite -voice {voice} -o {file} -f /dev/stdin", []string{"rms", "slt", "awb", "kal16"}},
}

func (p Programs) speaker(voice int) (command []string, name string, err error) {
	if p.Voice != "" && p.Voice != "default" {
		command, err = p.command("voice", p.Voice)
		return command, strconv.Itoa(voice), err
	}
	for i, s := range speakers {
		if command, err := p.command("voice", s.command); err == nil && (i > 0 || runtime.GOOS == "darwin") {
			return command, s.voices[voice%len(s.voices)], nil
		}
	}
	return nil, "", errors.New("neither espeak-ng nor flite is installed")
}

// unspoken is code, links and the marks of Markdown, and the brackets that a speech program would obey.
var unspoken = lazyregexp.New("(?s)```.*?(```|$)|https?://\\S+|[*_`#>|\\[\\]<]")

// Speak returns some words in the voice of a number.
func (p Programs) Speak(ctx context.Context, voice int, words string) (sound []float32, err error) {
	command, name, err := p.speaker(voice)
	if err != nil {
		return nil, err
	}
	if words = text.Line(unspoken.ReplaceAllString(words, " ")); len([]rune(words)) > maxSpoken {
		words = string([]rune(words)[:maxSpoken]) + ". The rest is in the thread."
	}
	_, err = p.run(ctx, command, map[string]string{"voice": name}, words+"\n", nothing, func(file *os.File) error {
		read, err := wav.NewDecoder(file).FullPCMBuffer()
		if err != nil || read.SourceBitDepth != 16 || read.Format.NumChannels < 1 || read.Format.SampleRate < 4000 {
			return errors.New("it wrote no WAV file of 16 bits")
		}
		for i := 0; i < len(read.Data); i += read.Format.NumChannels {
			sound = append(sound, float32(read.Data[i])/-math.MinInt16)
		}
		sound = audio.Resample(sound, read.Format.SampleRate, audio.Rate)
		return nil
	})
	return sound, err
}
