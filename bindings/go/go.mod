module parabiont

go 1.19
