//go:build unix

package tests

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// This file takes a machine out of a recording, and puts another one in. It repeats
// how the releases named things, and must not follow later changes of the product.

// These stand in a fixture for what differs from one machine to the next.
const (
	// workPlaceholder is the folder that holds the repository.
	workPlaceholder = "@WORK@"
	hostPlaceholder = "@HOST@"
	userPlaceholder = "@UID@"
	// trustPlaceholder is the name of the repository's trust record.
	trustPlaceholder = "@TRUST_RECORD@"
	// clonePlaceholder is the id under which the repository holds shared claims.
	clonePlaceholder = "@CLONE@"

	// The process of the test stands in for an agent that is still running.
	// These are its id, its start, and the name of its record.
	pidPlaceholder     = "@PID@"
	startedPlaceholder = "@PID_STARTED@"
	agentPlaceholder   = "@AGENT_RECORD@"
)

// pathHashPlaceholder matches what stands for the hash of a file's full path. That hash
// names the mark which says that an agent has been told of the file.
var pathHashPlaceholder = regexp.MustCompile(`@HASH_OF:([^@]+)@`)

// testMachine is where a fixture is recorded or loaded.
type testMachine struct {
	work, host string
	// pid and started identify the process of the test. Started is "" except on Linux.
	pid, started string
}

func describeMachine(work string) (testMachine, error) {
	host, err := os.Hostname()
	if err != nil {
		return testMachine{}, fmt.Errorf("read the host name: %w", err)
	}
	started, _ := startOfTestProcess() // Without it, the fixtures that need it are skipped.
	return testMachine{work: work, host: host, pid: strconv.Itoa(os.Getpid()), started: started}, nil
}

// startOfTestProcess returns the clock ticks, boot and pid namespace of this process.
func startOfTestProcess() (string, error) {
	stat, err := os.ReadFile("/proc/self/stat")
	if err != nil {
		return "", err
	}
	bootID, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return "", err
	}
	namespace, err := os.Readlink("/proc/self/ns/pid")
	if err != nil {
		return "", err
	}
	const ticksField = 19 // Counted from the end of the program's name.
	afterName := string(stat[strings.LastIndex(string(stat), ")")+1:])
	boot, _, _ := strings.Cut(string(bootID), "-")
	return strings.Fields(afterName)[ticksField] + "/" + boot + "/" + strings.Trim(namespace, "pid:[]"), nil
}

// agentRecordName is the name of the record of an agent that is the process of the test.
func (m testMachine) agentRecordName() string {
	return fmt.Sprintf("%s-%x", m.pid, crc32.ChecksumIEEE([]byte(m.host+" "+m.started)))
}

// pathHash returns the hash of the full path of a file in the sandbox.
func (m testMachine) pathHash(path string) string {
	sum := sha256.Sum256([]byte(filepath.Join(m.work, path)))
	return fmt.Sprintf("%x", sum[:12])
}

// withoutPathHashes replaces the hash of any entry's full path with a placeholder.
func (m testMachine) withoutPathHashes(entries []archiveEntry) []archiveEntry {
	var pairs []string
	for _, entry := range entries {
		pairs = append(pairs, m.pathHash(entry.path), "@HASH_OF:"+entry.path+"@")
	}
	return replacedInAll(entries, strings.NewReplacer(pairs...).Replace)
}

// fillPlaceholders puts this machine into text. It leaves the placeholders for trust and for the clone.
func (m testMachine) fillPlaceholders(text string) string {
	if !strings.Contains(text, "@") {
		return text
	}
	text = pathHashPlaceholder.ReplaceAllStringFunc(text, func(placeholder string) string {
		return m.pathHash(pathHashPlaceholder.FindStringSubmatch(placeholder)[1])
	})
	return strings.NewReplacer(
		workPlaceholder, m.work,
		hostPlaceholder, m.host,
		userPlaceholder, strconv.Itoa(os.Getuid()),
		pidPlaceholder, m.pid,
		startedPlaceholder, m.started,
		agentPlaceholder, m.agentRecordName(),
	).Replace(text)
}

// These match a key in YAML or JSON, or a folder, and then a value that depends on the machine.
var (
	storedHost      = regexp.MustCompile(`(\b(?:host|machine)"?: ?"?)[\w.-]+`)
	storedUser      = regexp.MustCompile(`("user":)\d+`)
	storedBoot      = regexp.MustCompile(`(\bpid_started"?: ?"?\d+)/\w+/\d+`)
	storedTrustName = regexp.MustCompile(`(/trusted/)[0-9a-f]{32}`)
)

// withPlaceholders takes this machine out of text. Every process but the test's comes
// to be from an earlier boot, so it has ended wherever the fixture is loaded.
func (m testMachine) withPlaceholders(text string) string {
	testPID := regexp.MustCompile(`(\bpid"?: ?)` + m.pid + `\b`)
	text = strings.ReplaceAll(text, m.work, workPlaceholder)
	text = strings.ReplaceAll(text, m.agentRecordName(), agentPlaceholder)
	if strings.Contains(text, m.started) {
		text = testPID.ReplaceAllString(text, "${1}"+pidPlaceholder)
		text = strings.ReplaceAll(text, m.started, startedPlaceholder)
	}
	if id, err := cloneID(m.work); err == nil {
		text = strings.ReplaceAll(text, id, clonePlaceholder)
	}
	text = storedTrustName.ReplaceAllString(text, "${1}"+trustPlaceholder)
	text = storedHost.ReplaceAllString(text, "${1}"+hostPlaceholder)
	text = storedUser.ReplaceAllString(text, "${1}"+userPlaceholder)
	return storedBoot.ReplaceAllString(text, "${1}/00000000/0")
}

// cloneFile holds the random part of a clone's id. The other part is the file's inode.
const cloneFile = "repo/.git/activework/shared/clone"

func cloneID(work string) (string, error) {
	path := filepath.Join(work, cloneFile)
	random, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	var stat syscall.Stat_t
	if err := syscall.Stat(path, &stat); err != nil {
		return "", err
	}
	sum := sha256.Sum256(fmt.Appendf(random, " %d", stat.Ino))
	return fmt.Sprintf("%x", sum[:8]), nil
}

// fillCloneID writes the clone's file, if the entries have one. It returns the
// other entries, with the id that the clone has now.
func fillCloneID(work string, entries []archiveEntry) ([]archiveEntry, error) {
	at := slices.IndexFunc(entries, func(entry archiveEntry) bool { return entry.path == cloneFile })
	if at < 0 {
		return entries, nil
	}
	if err := entries[at].write(work); err != nil {
		return nil, err
	}
	id, err := cloneID(work)
	if err != nil {
		return nil, err
	}
	others := slices.Concat(entries[:at], entries[at+1:])
	return replacedInAll(others, strings.NewReplacer(clonePlaceholder, id).Replace), nil
}

func isTrustRecord(entry archiveEntry) bool { return strings.Contains(entry.path, trustPlaceholder) }

// writeTrustRecords writes the trust records among the entries. The repository
// must be there already, since a clone is older than the trust that it was given.
func writeTrustRecords(work string, entries []archiveEntry) error {
	for _, entry := range entries {
		if !isTrustRecord(entry) {
			continue
		}
		var record struct{ Data struct{ Repository string } }
		if err := json.Unmarshal([]byte(entry.content), &record); err != nil {
			return fmt.Errorf("read the trust record: %w", err)
		}
		hash := sha256.Sum256([]byte(record.Data.Repository))
		entry.path = strings.ReplaceAll(entry.path, trustPlaceholder, fmt.Sprintf("%x", hash[:16]))
		if err := entry.write(work); err != nil {
			return err
		}
		// The filesystem's clock is coarse, and could give it the same time as the repository.
		now := time.Now()
		if err := os.Chtimes(filepath.Join(work, entry.path), now, now); err != nil {
			return err
		}
	}
	return nil
}
