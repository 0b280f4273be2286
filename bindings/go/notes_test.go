package parabiont_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "parabiont"
)

func TestAFileOfNotesTravelsMasked(t *testing.T) {
	sender, path := newParty(0), filepath.Join(t.TempDir(), "HANDOFF.md")
	check(os.WriteFile(path, []byte("# Staging\r\nSet DB_PASS=hunter2x9 first.\r\n"), 0o600))
	candidate := must(CandidateFromFile(path, sender.policy, &NotesOptions{Topic: "release"}))
	defer candidate.Close()
	described := must(candidate.Describe())
	equal(t, described.Masked, []Masked{{ID: "staging", Rule: "named-secret", Line: 2, Column: 13}})
	equal(t, strings.Contains(fmt.Sprintf("%+v", described), "DB_PASS"), false)

	packed := must(sender.issuer.Pack(must(candidate.JSON()), must(candidate.ApproveAll()), &PackOptions{Now: now}))
	equal(t, must(sender.verifier().Verify(packed.Envelope)).State[0].Text, "# Staging\nSet DB_PASS=[secret] first.")
}

func TestAPolicySaysWhatWouldPass(t *testing.T) {
	policy := newParty(0).policy
	equal(t, policy.Topics, []string{"architecture", "release", "testing"})
	equal(t, strings.Contains(string(must(policy.CandidateSchema())), `["architecture","release","testing"]`), true)

	chat := []byte(`[{"role": "system", "content": "Be brief."}, {"role": "user", "content": "When?"}]`)
	candidate := must(CandidateFromNotes(chat, policy, nil))
	equal(t, must(candidate.Describe()).LeftOut, LeftOut{System: 1})
	withheld := must(policy.Objections(must(candidate.JSON())))[0]
	equal(t, withheld.ID, "user-2")
	equal(t, withheld.Reason, WithholdTopicNotAllowed)
	fails(t, errOf(CandidateFromNotes([]byte("HANDOFF.md"), policy, nil)), ReasonArgumentInvalid)
}
