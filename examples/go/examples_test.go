package examples

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"parabiont"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// example builds a program, and returns the command that runs it.
func example(t *testing.T, name string, arguments ...string) *exec.Cmd {
	program := filepath.Join(t.TempDir(), name)
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", program, "./"+name).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	t.Cleanup(cancel)
	command := exec.CommandContext(ctx, program, arguments...)
	command.Stderr = os.Stderr
	return command
}

func printed(t *testing.T, name, pattern string) []string {
	output := string(must(example(t, name).Output()))
	match := regexp.MustCompile(pattern).FindStringSubmatch(output)
	if match == nil {
		t.Fatalf("%s printed:\n%s", name, output)
	}
	return match
}

func TestRoundtrip(t *testing.T) {
	printed(t, "roundtrip", `(?s)^withheld staging: credential\n<parabiont-context-.*cut on Mondays\.\n</[-\w]+>\n$`)
}

func TestLoop(t *testing.T) {
	bonds := printed(t, "loop", `^step 1: .* bond (\S+)\nstep 2: .* bond (\S+)\nstep 3: refused revoked\n$`)
	if bonds[1] == bonds[2] {
		t.Error("the second step did not follow the renewal")
	}
}

func TestReceiver(t *testing.T) {
	const policy = "../../tests/vectors/base.yaml"
	inbox, home, key := t.TempDir(), t.TempDir(), must(parabiont.GeneratePrivateKey())
	receiver := example(t, "receiver", inbox, policy, must(key.Save(home)).PublicKey, filepath.Join(home, "bonds.db"))
	input, lines := must(receiver.StdinPipe()), bufio.NewScanner(must(receiver.StdoutPipe()))
	must(0, receiver.Start())
	deliver := func(object []byte, want string) {
		must(parabiont.Publish(object, inbox, nil))
		if lines.Scan(); lines.Text() != want {
			t.Fatalf("got %q, want %q", lines.Text(), want)
		}
	}

	issuer, candidate := must(parabiont.NewIssuer(must(parabiont.LoadPolicy(policy)), key)), must(os.ReadFile("../candidate.json"))
	packed := must(issuer.Pack(candidate, must(parabiont.Approve(candidate, "branch", "flaky")), nil))
	renewed := must(issuer.Renew(packed.Envelope, nil))
	deliver(packed.Envelope, "read "+packed.BondID+" 2")
	deliver(renewed.Parcel, "read "+renewed.BondID+" 2")
	deliver(must(issuer.Notice(packed.Envelope, nil)), "refused revoked")
	deliver(must(issuer.Renew(renewed.Parcel, nil)).Parcel, "refused revoked")
	input.Close()
	must(0, receiver.Wait())
}
