package parabiont

// A Kind is the sort of statement that an item makes.
type Kind string

// The values of [Kind].
const (
	KindFact       Kind = "fact"       // Something that is so.
	KindDecision   Kind = "decision"   // Something that was decided.
	KindTask       Kind = "task"       // Something to do.
	KindConstraint Kind = "constraint" // Something that must hold.
)

// A WithholdReason says why an item does not travel.
type WithholdReason string

// The values of [WithholdReason].
const (
	WithholdNotReviewed        WithholdReason = "not-reviewed"         // The review does not approve it.
	WithholdChangedSinceReview WithholdReason = "changed-since-review" // It was edited after its approval.
	WithholdTopicNotAllowed    WithholdReason = "topic-not-allowed"    // The policy does not list its topic.
	WithholdKindNotAllowed     WithholdReason = "kind-not-allowed"     // The policy does not list its kind.
	WithholdMissingLabel       WithholdReason = "missing-label"        // It lacks a required label.
	WithholdDeniedLabel        WithholdReason = "denied-label"         // It has a denied label.
	WithholdTooLong            WithholdReason = "too-long"             // Its text is over max_item_chars.
	WithholdSensitive          WithholdReason = "sensitive"            // Its text matches the screen that both sides run.
	WithholdCredential         WithholdReason = "credential"           // Its text holds something shaped like a credential.
	WithholdHiddenText         WithholdReason = "hidden-text"          // Its text holds characters that a reviewer cannot see.
)

// A Tool is something that a policy can allow a model to call.
type Tool string

// The values of [Tool].
const (
	ToolContextRead     Tool = "context_read"
	ToolWorkspaceList   Tool = "workspace_list"
	ToolWorkspaceRead   Tool = "workspace_read"
	ToolWorkspaceWrite  Tool = "workspace_write"
	ToolGatewayDescribe Tool = "gateway_describe"
)

// Progress is how far verification has come. Each state includes those before it.
type Progress string

// The values of [Progress].
const (
	ProgressReferenced           Progress = "referenced"            // Something names the object.
	ProgressPresent              Progress = "present"               // Its bytes are at hand.
	ProgressManifestVerified     Progress = "manifest-verified"     // A trusted key signed it.
	ProgressPolicyVerified       Progress = "policy-verified"       // It is fresh, and the receiver's policy allows it.
	ProgressContinuationApproved Progress = "continuation-approved" // The receiver's store has nothing against it.
)

// An ObjectType is a kind of signed object.
type ObjectType string

// The values of [ObjectType].
const (
	ObjectEnvelope     ObjectType = "parabiont-envelope/v0.1"     // A capsule and its signature.
	ObjectParcel       ObjectType = "parabiont-parcel/v0.1"       // An envelope with a signed manifest.
	ObjectNotice       ObjectType = "parabiont-notice/v0.1"       // An issuer's revocation of one of its lines.
	ObjectReceipt      ObjectType = "parabiont-receipt/v0.1"      // A receiver's signed decision.
	ObjectRelationship ObjectType = "parabiont-relationship/v0.1" // A relationship between two accounts, or the offer of one.
	ObjectEnding       ObjectType = "parabiont-ending/v0.1"       // The end of a relationship.
	ObjectAttestation  ObjectType = "parabiont-attestation/v0.1"  // An account's word on which runtime speaks for it.
)

// A SchemaKind is a kind of document that has a JSON Schema.
type SchemaKind string

// The values of [SchemaKind].
const (
	SchemaCapsule      SchemaKind = "capsule"
	SchemaEnvelope     SchemaKind = "envelope"
	SchemaCandidate    SchemaKind = "candidate"
	SchemaReview       SchemaKind = "review"
	SchemaPolicy       SchemaKind = "policy"
	SchemaParcel       SchemaKind = "parcel"
	SchemaNotice       SchemaKind = "notice"
	SchemaReceipt      SchemaKind = "receipt"
	SchemaRelationship SchemaKind = "relationship"
	SchemaEnding       SchemaKind = "ending"
	SchemaAttestation  SchemaKind = "attestation"
)

// A Verdict is what a receiver decided.
type Verdict string

// The values of [Verdict].
const (
	VerdictContinue Verdict = "continue" // It was taken.
	VerdictFork     Verdict = "fork"     // It was taken, as a new line after a closed one.
	VerdictTriage   Verdict = "triage"   // It is held until an operator answers.
	VerdictRefuse   Verdict = "refuse"   // It was turned away.
)

// An Outcome is what came of a hand-over.
type Outcome string

// The values of [Outcome].
const (
	OutcomeExecuted   Outcome = "executed"   // The model got it.
	OutcomeFailed     Outcome = "failed"     // Handing it over was tried, and failed.
	OutcomeNever      Outcome = "never"      // Handing it over was never tried.
	OutcomeUnresolved Outcome = "unresolved" // No outcome is recorded. This is neither success nor failure, and cannot be recorded.
)

// A ReceiptState says whether a decision has a receipt, or why not.
type ReceiptState string

// The values of [ReceiptState].
const (
	ReceiptPresent         ReceiptState = "present"           // It has one.
	ReceiptNotNeeded       ReceiptState = "not-needed"        // None was needed.
	ReceiptNotAttempted    ReceiptState = "not-attempted"     // One is needed, and nobody has tried to make it.
	ReceiptRefusedByMinter ReceiptState = "refused-by-minter" // One is needed, and its minter refused.
)

// A BondState is what has become of a bond.
type BondState string

// The values of [BondState].
const (
	BondLive              BondState = "live"               // Not closed, and within its lease.
	BondExpired           BondState = "expired"            // Not closed, but past its lease.
	BondSuperseded        BondState = "superseded"         // A renewal or an update has replaced it.
	BondRevoked           BondState = "revoked"            // The operator or the issuer revoked it or its line.
	BondIssuerRevoked     BondState = "issuer-revoked"     // The key that signed it was revoked.
	BondRelationshipEnded BondState = "relationship-ended" // The relationship that it came under has ended.
	BondUnknown           BondState = "unknown"            // The store is damaged where it matters to this bond.
)

// A Closer is who revoked a line.
type Closer string

// The values of [Closer].
const (
	CloserIssuer   Closer = "issuer"   // Its issuer, by a notice.
	CloserOperator Closer = "operator" // This receiver's operator.
)

// Erasure says whether erased text has left the store's files.
type Erasure string

// The values of [Erasure].
const (
	ErasureDone    Erasure = "done"    // It has.
	ErasurePending Erasure = "pending" // A long reader still holds a copy in the log. The next write or open finishes the job.
)

// A Reading is how a history reads.
type Reading string

// The values of [Reading].
const (
	ReadingClean   Reading = "clean"   // Every record is there, unaltered and in order.
	ReadingAbsent  Reading = "absent"  // There is no history.
	ReadingUnknown Reading = "unknown" // It could not be read whole.
)

// A Fate is what became of a file in a delivery folder.
type Fate string

// The values of [Fate].
const (
	FateRemoved  Fate = "removed"   // Its decision is committed: accepted, a replay, closed, or kept in triage.
	FateSetAside Fate = "set-aside" // It was refused for a reason that may pass, and is in refused/.
	FateLeft     Fate = "left"      // It is where it was: undecided, slightly early, or no signed object.
)

// A HandoffState is where a handoff window stands.
type HandoffState string

// The values of [HandoffState].
const (
	HandoffWaiting HandoffState = "waiting" // The window is still open; call again when it lapses.
	HandoffClaimed HandoffState = "claimed" // The object has been claimed from the first folder.
	HandoffMoved   HandoffState = "moved"   // It was found unclaimed after the window, and is in the second folder.
)

// A QuestionState is where a question stands.
type QuestionState string

// The values of [QuestionState].
const (
	QuestionOpen      QuestionState = "open"      // It waits for an answer.
	QuestionEscalated QuestionState = "escalated" // It waits, and a probe of whoever should answer has failed.
	QuestionApproved  QuestionState = "approved"  // The answer was yes.
	QuestionDeclined  QuestionState = "declined"  // The answer was no.
	QuestionClosed    QuestionState = "closed"    // Its id, line, key or relationship was closed before any answer.
)

// A Disagreement is what sent an object to triage.
type Disagreement string

// The values of [Disagreement].
const (
	DisagreementName   Disagreement = "name"   // Its name contradicts what is sealed.
	DisagreementSchema Disagreement = "schema" // Its notification announces another schema.
	DisagreementFork   Disagreement = "fork"   // It goes on from a line that this receiver revoked.
)

// A RelationshipState is where a relationship stands.
type RelationshipState string

// The values of [RelationshipState].
const (
	RelationshipActive            RelationshipState = "active"             // Both accounts have signed it, and neither has ended it.
	RelationshipEndedUnilaterally RelationshipState = "ended-unilaterally" // One side ended it alone. That says nothing for the other.
	RelationshipEndedTogether     RelationshipState = "ended-together"     // Both sides signed its end.
)

// A Branch is what a node does when it starts.
type Branch string

// The values of [Branch].
const (
	BranchResume     Branch = "resume"      // The last run closed gracefully, and its runtime goes on.
	BranchReseed     Branch = "reseed"      // A new runtime takes over; history and relationships stay.
	BranchNoIdentity Branch = "no-identity" // The node has no account key, so neither applies.
)
