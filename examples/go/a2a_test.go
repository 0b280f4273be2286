package examples

import (
	"bufio"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"parabiont"
)

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never happened that " + what)
		}
	}
}

func TestA2AWithTheReceiverDownDuringTheWithdrawal(t *testing.T) {
	ctx, program := context.Background(), example(t, "a2a").Path
	serve := func(folder, address string) (url string, stop func()) {
		server := exec.Command(program, folder, address)
		output := bufio.NewReader(must(server.StdoutPipe()))
		must(0, server.Start())
		stop = func() { server.Process.Kill(); server.Wait() }
		t.Cleanup(stop)
		return strings.Fields(must(output.ReadString('\n')))[2], stop
	}
	plannerDir, builderDir := filepath.Join(t.TempDir(), "planner"), filepath.Join(t.TempDir(), "builder")
	planner, builder := must(parabiont.InitHome(plannerDir, nil)), must(parabiont.InitHome(builderDir, nil))
	defer planner.Close()
	defer builder.Close()
	plannerURL, _ := serve(plannerDir, "127.0.0.1:0")
	builderURL, stopBuilder := serve(builderDir, "127.0.0.1:0")
	must(planner.Trust(ctx, filepath.Join(builderDir, "card.json"), &parabiont.TrustOptions{Address: builderURL}))
	must(builder.Trust(ctx, filepath.Join(plannerDir, "card.json"), &parabiont.TrustOptions{Address: plannerURL}))
	text := func() string { return must(builder.Context(ctx, nil)).Text }
	share := func() parabiont.ShareStatus { return must(planner.Status(ctx, nil)).Shares[0] }

	for _, note := range []string{"Cut on <Mondays>.", "Cut on Tuesdays."} {
		draft := must(planner.ProposeNotes(ctx, []byte(note), &parabiont.ShareOptions{To: []string{"builder"}, Name: "plan"}))
		must(planner.ApproveAll(ctx, draft.ID))
		eventually(t, note+" was delivered", func() bool { return share().State == parabiont.ShareStateDelivered })
		if got := text(); !strings.Contains(got, note) || strings.Count(got, "| Cut on") != 1 {
			t.Fatalf("the builder reads:\n%s", got)
		}
	}

	stopBuilder()
	if _, err := planner.Withdraw(ctx, "plan", ""); !errors.Is(err, parabiont.ReasonUndelivered) {
		t.Fatalf("the withdrawal gave %v", err)
	}
	eventually(t, "the failure was recorded", func() bool { return share().Problem != "" })
	serve(builderDir, strings.Split(builderURL, "/")[2])
	eventually(t, "the withdrawal was delivered", func() bool { return share().State == parabiont.ShareStateWithdrawn })
	if got := text(); got != "" {
		t.Fatalf("the builder still reads:\n%s", got)
	}
}
