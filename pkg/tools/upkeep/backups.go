package upkeep

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/tool"
)

type backup struct {
	Name      string
	Date      time.Time
	Automatic *bool `json:"with_automatic_settings"`
	Agents    map[string]struct {
		Protected bool
		Size      int64
	}
	Failed []string `json:"failed_agent_ids"`
}

type backupInfo struct {
	Backups   []backup
	State     string
	Errors    map[string]string `json:"agent_errors"`
	Attempted *time.Time        `json:"last_attempted_automatic_backup"`
	Completed *time.Time        `json:"last_completed_automatic_backup"`
	Next      *time.Time        `json:"next_automatic_backup"`
	Last      struct {
		State, Reason string
	} `json:"last_action_event"`
}

// backups has the newest first.
func backups(ctx context.Context, call *tool.Call) (info backupInfo, err error) {
	err = call.AskInto(ctx, "backup/info", nil, &info)
	slices.SortFunc(info.Backups, func(a, b backup) int { return b.Date.Compare(a.Date) })
	return info, err
}

type backupRow struct {
	Name      string   `json:"name"`
	At        string   `json:"at"`
	Megabytes float64  `json:"size_mb"`
	Encrypted bool     `json:"encrypted"`
	Locations []string `json:"locations"`
	Failed    []string `json:"failed_locations,omitempty"`
}

func (b backup) row(call *tool.Call) *backupRow {
	row := &backupRow{Name: fault.Shorten(b.Name, 100), At: call.Home.Time(b.Date), Encrypted: true, Locations: slices.Sorted(maps.Keys(b.Agents)), Failed: b.Failed}
	for _, copied := range b.Agents {
		row.Megabytes, row.Encrypted = float64((copied.Size+99_999)/100_000)/10, row.Encrypted && copied.Protected
	}
	return row
}

type backupStatusOutput struct {
	State         string       `json:"state"`
	Total         int          `json:"total"`
	Latest        []*backupRow `json:"latest"`
	LastAutomatic string       `json:"last_automatic,omitempty"`
	NextAutomatic string       `json:"next_automatic,omitempty"`
	Problems      []string     `json:"problems,omitempty"`
}

func backupStatus(ctx context.Context, call *tool.Call, _ tool.None) (out backupStatusOutput, err error) {
	info, err := backups(ctx, call)
	if err != nil {
		return out, err
	}
	out = backupStatusOutput{State: info.State, Total: len(info.Backups), Latest: []*backupRow{}}
	for _, b := range info.Backups[:min(3, len(info.Backups))] {
		out.Latest = append(out.Latest, b.row(call))
	}
	if info.Completed != nil {
		out.LastAutomatic = call.Home.Time(*info.Completed)
	}
	if info.Next == nil {
		out.Problems = append(out.Problems, "No automatic backup is scheduled.")
	} else {
		out.NextAutomatic = call.Home.Time(*info.Next)
	}
	if info.State == "idle" && info.Attempted != nil && (info.Completed == nil || info.Attempted.After(*info.Completed)) {
		out.Problems = append(out.Problems, "The automatic backup of "+call.Home.Time(*info.Attempted)+" failed.")
	} else if info.Last.State == "failed" {
		out.Problems = append(out.Problems, "The last attempt failed: "+info.Last.Reason+".")
	}
	for _, agent := range slices.Sorted(maps.Keys(info.Errors)) {
		out.Problems = append(out.Problems, agent+" cannot be reached.") // its message can hold paths and accounts
	}
	return out, nil
}

const (
	namePrefix = "Hearthgate "
	// maxOwnBackups keeps a client from filling the disk.
	maxOwnBackups = 5
	backupWait    = 10 * time.Second
)

type createdBackup struct {
	Status string     `json:"status"`
	Backup *backupRow `json:"backup,omitempty"`
	Note   string     `json:"note,omitempty"`
}

// backupCommand asks for a manual backup with the settings of the automatic ones. An automatic one would
// have Core delete the oldest, so that a few calls could push out every backup from before a mistake.
func backupCommand(ctx context.Context, call *tool.Call, name string) (a action.Action, err error) {
	config, err := call.Ask(ctx, "backup/config/info", nil)
	if err != nil {
		return a, err
	}
	settings := config.Get("config").Get("create_backup").Only("agent_ids", "include_addons", "include_all_addons", "include_database", "include_folders", "password")
	if len(settings.Get("agent_ids").List()) == 0 {
		agents, err := call.Ask(ctx, "backup/agents/info", nil)
		if err != nil {
			return a, err
		}
		for _, agent := range agents.Get("agents").List() {
			if id := agent.Get("agent_id").String(); id == "backup.local" || id == "hassio.local" {
				settings = settings.With("agent_ids", haconfig.NewTexts(id))
			}
		}
	}
	a = action.Action{Domain: "backup", Service: "create", Traceless: true, Raw: map[string]any{"type": "backup/generate", "name": name}}
	for key, value := range settings.Fields() {
		if !value.Is(haconfig.Null) {
			a.Raw[key] = value
		}
	}
	a.Data = action.Data{"locations": settings.Get("agent_ids"), "encrypted": a.Raw["password"] != nil}
	return a, nil
}

func createBackup(ctx context.Context, call *tool.Call, _ tool.None) (out createdBackup, err error) {
	info, err := backups(ctx, call)
	if err != nil {
		return out, err
	}
	switch own := slices.DeleteFunc(slices.Clone(info.Backups), func(b backup) bool { return !strings.HasPrefix(b.Name, namePrefix) }); {
	case info.State != "idle":
		return out, fault.New(fault.Conflict, "Home Assistant is busy with a backup.").WithHint("get_backup_status tells when it is done.")
	case len(own) >= maxOwnBackups:
		return out, fault.New(fault.Conflict, "There are %d backups from Hearthgate already, and it deletes none.", len(own)).
			WithHint("The owner can delete some under Settings, System, Backups.")
	}
	name := namePrefix + call.Now().Format(time.DateTime)
	a, err := backupCommand(ctx, call, name)
	if err == nil {
		_, err = call.Act(ctx, a)
	}
	if err != nil {
		return out, err
	}

	ctx, cancel := context.WithTimeout(ctx, backupWait)
	defer cancel()
	for pause := 100 * time.Millisecond; tool.Pause(ctx, pause); pause *= 2 {
		if info, err = backups(ctx, call); err != nil || info.State != "idle" {
			continue
		}
		if i := slices.IndexFunc(info.Backups, func(b backup) bool { return b.Name == name }); i >= 0 {
			return createdBackup{Status: map[bool]string{true: "completed", false: "partial"}[len(info.Backups[i].Failed) == 0], Backup: info.Backups[i].row(call)}, nil
		}
		return out, fault.New(fault.Failed, "The backup failed: %s.", info.Last.Reason).WithHint("Home Assistant's log has the cause.")
	}
	return createdBackup{Status: "in_progress", Note: "It is being made, as " + name + ". get_backup_status tells when it is done."}, nil
}
