package install

import "fmt"

// Code names the kind of a refusal. Scripts rely on these.
type Code string

// The codes. Force overrides only the first three.
const (
	ContentDrift    Code = "integrations-content-drift"
	ForeignWorkflow Code = "non-vr-workflow-present"
	BackupMissing   Code = "backup-file-missing-on-disk"

	DirectHookPresent Code = "vr-direct-hook-present"
	Malformed         Code = "target-malformed"
	BrokenFences      Code = "sentinel-block-missing-for-replace"
	CorruptedOp       Code = "integrations-record-corrupted-op"
	DuplicateOp       Code = "integrations-record-duplicate-target"

	LefthookOnlyLocal Code = "lefthook-config-only-in-local"
	LefthookAmbiguous Code = "lefthook-config-ambiguous"
	LefthookShape     Code = "lefthook-config-shape"
	LefthookDuplicate Code = "lefthook-viberevert-command-already-present"

	Locked             Code = "IntegrationsLockError"
	RecoveryFailed     Code = "PendingIntegrationRecoveryError"
	SymlinkTarget      Code = "SymlinkTargetRefusal"
	OutsideRepository  Code = "TargetOutsideRepoRootError"
	NotAFile           Code = "IntegrationTargetNotFileError"
	ParentNotFolder    Code = "IntegrationTargetParentNotDirectoryError"
	TooLarge           Code = "IntegrationTargetTooLargeError"
	CorruptedRecord    Code = "IntegrationsCorruptedError"
	UnknownSchema      Code = "IntegrationsSchemaVersionError"
	MalformedPackage   Code = "MalformedPackageJsonError"
	HookManagerIOError Code = "HookManagerIoError"
	IOError            Code = "IntegrationIoError"
)

// Refusal says why nothing was changed, and what to do next.
type Refusal struct {
	Code    Code
	Message string
}

func (r *Refusal) Error() string { return r.Message }

func refuse(code Code, format string, args ...any) error {
	return &Refusal{Code: code, Message: fmt.Sprintf(format, args...)}
}
