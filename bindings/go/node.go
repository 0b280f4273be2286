//go:build !parabiont_nostore

package parabiont

// #include <parabiont.h>
import "C"

// A Node is one run of a named node. One process holds a name at a time. Only [Node.Close] ends a run
// gracefully: a node that the garbage collector frees has crashed, so keep it reachable while it runs.
type Node struct {
	*handle[*C.parabiont_node]

	Started Start // The receipt of this run's start.
}

func ownNode(ptr *C.parabiont_node) (node *Node, err error) {
	node = &Node{handle: own(ptr, func(ptr *C.parabiont_node) { C.parabiont_node_free(ptr) })}
	if node.Started, err = node.started(); err != nil {
		node.Abandon()
		return nil, err
	}
	return node, nil
}

// Close records a graceful close, so that the next start resumes, and frees the node. If the record
// cannot be written it says why, and the node stays open: close it again, or abandon it.
func (n *Node) Close() error {
	return n.closeAfter(func(ptr *C.parabiont_node) error {
		return run(nil, func(c *call) status { return C.parabiont_node_close(ptr, &c.err) })
	})
}

// Abandon frees the node as a crash would, so that the next start reseeds. After Close it does nothing:
// defer it, and call Close where the run has ended well.
func (n *Node) Abandon() { n.close() }
