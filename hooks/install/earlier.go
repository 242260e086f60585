package install

import "slices"

// writtenByEarlierRelease recognises the hooks of release 1.0.0 that this release writes differently. They
// may be replaced without --force, even in a clone that lacks the record.
func writtenByEarlierRelease(fingerprint string) bool {
	return slices.Contains([]string{
		"11217c09acd5e62373a7aa7f42dd8ec0d814e9ef4b06bea8800f00e0de955824", // claude: PreToolUse
		"f9ff5e3a37020710bdafe553acf64d22da36609bd09f8d5ddea4bb46132b19a2", // claude: PreSkillShellCommand
		"d04fc3b9308f5b0360ed60437bbbb71dcc2dbc7e88a7e049625f5b0f680cdca9", // claude: PostToolUse
		"8090c2322208c6518fff5d4ba37a32b9eed748a8d7799e4cd9a53e599f7ed555", // codex: PreToolUse
		"0615728e7287db73b9afb0089a6eddbec932e3c84a6efa76b7c527cbb2c6be35", // codex: PostToolUse
		"62ce9da322d020908a4b3fed7d9199fb34a387633772775296ea8543e2033f67", // copilot: preToolUse
		"ce714909fa0f324baaf3b30427b21cf996164ec9d0b9a574acb6399763e50d7c", // copilot: postToolUse
		"f2e96f98bd706f0e4cc338d990aaa13f1838062a33df4c4f7b7c60887b6fe194", // cursor: preToolUse
		"19e029e791a46a36fdaab35fc7ef3ba092c867a373ddc9628eae30f6f90d54fa", // cursor: postToolUse
		"a5b9f400f1efb729c339c179a8c6e61f5dd664bcb3283e618102e4069a4bcf49", // gemini: BeforeTool
		"8f3fd9b56e78390845fc29d6864b351982de4347327b15a8c0a68f66ec629069", // gemini: AfterTool
		"c2a288878b3c1f27b31975b4147fdbb1ca37ab865fb47766de1b55046bf8e67e", // gemini: SessionStart
		"f8f4c8b70fdf188c5884e021c560995d6e6dbceb098f64c5fc2d31be173ad211", // gemini: BeforeAgent
		"997b323e5e51f42024de32b05ea94c6d31deea59246dc9a1606ba32b8db66b2a", // gemini: AfterAgent
		"b69ed1db91aeb804e61210a8ab229acbd050b2b05baac5b435394f39a35f8c7b", // gemini: SessionEnd
	}, fingerprint)
}
