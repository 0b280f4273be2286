// Worker times calls for the harness; src/worker.rs has the protocol.
//
//	worker SCENE
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"sync"
	"syscall"
	"time"
)

// A call has the contents of its files, once they are read, in data.
type call struct {
	Files, Words []string
	data         [][]byte
}

type request struct {
	Operation string
	Threads   int
	Calls     []call
}

func main() {
	operations := operationsOn(os.Args[1])
	requests := json.NewDecoder(os.Stdin)
	for {
		var next request
		if err := requests.Decode(&next); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		for i := range next.Calls {
			for _, file := range next.Calls[i].Files {
				next.Calls[i].data = append(next.Calls[i].data, must(os.ReadFile(file)))
			}
		}
		before := processorTime()
		wall := timed(operations[next.Operation], next.Calls, next.Threads)
		fmt.Printf("[%d, %d]\n", wall, processorTime()-before)
	}
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func timed(operation func(call), calls []call, threads int) time.Duration {
	var group sync.WaitGroup
	group.Add(threads)
	work := func() {
		for _, one := range calls {
			operation(one)
		}
		group.Done()
	}
	started := time.Now()
	for i := 1; i < threads; i++ {
		go work()
	}
	work()
	group.Wait()
	return time.Since(started)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func require(holds bool, problem string) {
	if !holds {
		log.Fatal(problem)
	}
}
