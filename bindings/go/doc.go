// Package parabiont hands reviewed, signed context from one AI agent to another.
//
// # Homes
//
// Each agent has a [Home]: a folder that [InitHome] makes, and whose card its peers trust.
//
//	planner, err := parabiont.OpenHome("planner")
//	shares, err := planner.Share(ctx, "HANDOFF.md", &parabiont.ShareOptions{To: []string{"builder"}}, ask)
//	go planner.Run(ctx) // Keeps the share fresh.
//
//	builder, err := parabiont.OpenHome("builder")
//	live, err := builder.Context(ctx, nil) // Before each model call. Text is "" when nothing is live.
//
//	shares, err = planner.Withdraw(ctx, "handoff", "")
//
// A home's method does nothing if its context has ended already, and returns that context's error. After
// that, Context, Status, Drafts, Outgoing, Policy and Receiver return as soon as it ends, and their work
// finishes in the background. The others write: once begun, they run to their end and return their own
// result. So the context's error from a write means that it was not made.
//
// # The parts of a home
//
// A sender filters and signs a capsule with an [Issuer]. A receiver checks it under its own policy with a
// [Verifier]; a [Receiver] also records the bond in a [Store], so that it can be read again, revoked and
// accounted for. The work is done by libparabiont, which cgo finds through pkg-config.
//
// # Errors
//
// Every failure of the library is an [*Error]. errors.Is matches it against its class ([ErrRefused],
// [ErrInvalid], [ErrAbsent] or [ErrUnknown]) and against its [Reason].
//
// # Handles
//
// A type with a Close method holds memory of the library's, and can be used from many goroutines at once.
// Close waits for the calls in flight and can be repeated; later calls fail with [ErrInvalid]. A handle
// keeps alive what it was built from, so handles can be closed in any order. One that is never closed is
// freed by the garbage collector.
//
// # Arguments
//
// A nil pointer to options or a query gives the defaults, as does a field left at its zero value. Times
// count in whole seconds. Strings must be UTF-8. Signed objects are bytes, to be carried unchanged.
package parabiont
