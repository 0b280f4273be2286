package main

// static unsigned long churn(unsigned long steps) {
//     unsigned long sum = 0;
//     while (steps--) sum = sum * sum + steps;
//     return sum;
// }
import "C"

import "runtime"

// bareCgo shares nothing between goroutines, and so shows how far Go itself lets calls into C scale.
func bareCgo(envelope []byte) {
	C.churn(C.ulong(2*len(envelope) + 20000))
	runtime.KeepAlive(append([]byte(nil), envelope...))
}
