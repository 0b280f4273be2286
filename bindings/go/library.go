package parabiont

// #include <parabiont.h>
import "C"

// A Feature is a part of the library that a build may lack.
type Feature uint32

// The features.
const (
	FeatureStore    Feature = C.PARABIONT_FEATURE_STORE    // The store, receiver and node.
	FeaturePostgres Feature = C.PARABIONT_FEATURE_POSTGRES // A store can be on PostgreSQL.
)

// Version returns the release of the library that is loaded, such as "0.1.0".
func Version() string { return C.GoString(C.parabiont_version()) }

// Features returns the feature bits of the library that is loaded.
func Features() Feature { return Feature(C.parabiont_features()) }
