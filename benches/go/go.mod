module worker

go 1.19

require parabiont v0.0.0

replace parabiont => ../../bindings/go
