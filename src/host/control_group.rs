//! The memory that Linux's control groups leave to this process.

/// The least room under the limit of this process's control group or of any group above it.
/// `sysinfo` sees only the root group, which misses the limits that systemd and Slurm set.
pub fn room() -> Option<u64> {
    let groups = std::fs::read_to_string("/proc/self/cgroup").ok()?;
    room_in(&groups, |path| std::fs::read_to_string(path).ok())
}

/// Version 1 writes a number near 2^63 for none.
const NO_LIMIT: u64 = 1 << 62;

/// Where one version of control groups keeps its figures.
struct Hierarchy {
    root: &'static str,
    /// The files that each hold a limit.
    limits: &'static [&'static str],
    /// The lines of `memory.stat` that count against them. The page cache does not, since the
    /// system gives it up on demand. Shared memory, such as the files in a tmpfs, it cannot give up.
    used: [&'static str; 2],
}

const VERSION_1: Hierarchy = Hierarchy {
    root: "/sys/fs/cgroup/memory",
    limits: &["memory.limit_in_bytes"],
    used: ["total_rss", "total_shmem"],
};

/// Past `memory.high` a process is not killed, but slowed almost to a stop.
const VERSION_2: Hierarchy = Hierarchy {
    root: "/sys/fs/cgroup",
    limits: &["memory.max", "memory.high"],
    used: ["anon", "shmem"],
};

impl Hierarchy {
    /// The room under the limits of `group` itself, if it has any.
    fn room(&self, group: &str, read: impl Fn(&str) -> Option<String>) -> Option<u64> {
        let file = |name| read(&format!("{}{}/{name}", self.root, group.trim_end_matches('/')));
        let limits = self.limits.iter().filter_map(|&name| file(name)?.trim().parse().ok());
        // The kernel is slow to sum up `memory.stat`, which a group without a limit can do without.
        let mut room = limits.filter(|&limit: &u64| limit < NO_LIMIT).min()?;
        let stat = file("memory.stat").unwrap_or_default();
        for (name, bytes) in stat.lines().filter_map(|line| line.split_once(' ')) {
            if self.used.contains(&name) {
                room = room.saturating_sub(bytes.parse().unwrap_or(0));
            }
        }
        Some(room)
    }
}

fn room_in(groups: &str, read: impl Fn(&str) -> Option<String>) -> Option<u64> {
    let rooms = groups.lines().filter_map(|line| {
        let (_, line) = line.split_once(':')?;
        let (controllers, group) = line.split_once(':')?;
        let hierarchy = match controllers {
            "" => VERSION_2,
            _ if controllers.split(',').any(|name| name == "memory") => VERSION_1,
            _ => return None,
        };
        let groups = std::path::Path::new(group).ancestors().filter_map(|group| group.to_str());
        groups.filter_map(|group| hierarchy.room(group, &read)).min()
    });
    rooms.min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_group_above_the_process_sets_the_room() {
        let read = |path: &str| {
            let text = match path {
                "/sys/fs/cgroup/job/step/memory.max" => "max\n",
                "/sys/fs/cgroup/job/memory.max" => "1000\n",
                "/sys/fs/cgroup/job/memory.stat" => "anon 300\nfile 600\n",
                "/sys/fs/cgroup/memory.max" => "5000\n",
                "/sys/fs/cgroup/memory/old/memory.limit_in_bytes" => "80\n",
                _ => return None,
            };
            Some(text.to_owned())
        };
        assert_eq!(room_in("0::/job/step\n", read), Some(700));
        assert_eq!(room_in("0::/\n", read), Some(5000));
        assert_eq!(room_in("5:cpu:/job\n4:memory:/old\n", read), Some(80));
        assert_eq!(room_in("4:memory:/free\n", read), None);
    }

    #[test]
    fn a_throttling_limit_and_shared_memory_count() {
        let read = |path: &str| {
            let text = match path.strip_prefix("/sys/fs/cgroup/")? {
                "high/memory.max" | "max/memory.high" => "max\n",
                "high/memory.high" | "max/memory.max" | "both/memory.high" => "1000\n",
                "both/memory.max" | "memory/old/memory.limit_in_bytes" => "2000\n",
                "both/memory.stat" => "anon 300\nfile 600\nshmem 200\nanon_thp 90\nshmem_thp 50\n",
                "memory/old/memory.stat" => "rss 1\nshmem 2\ntotal_rss 300\ntotal_shmem 200\n",
                _ => return None,
            };
            Some(text.to_owned())
        };
        assert_eq!(room_in("0::/high\n", read), Some(1000));
        assert_eq!(room_in("0::/max\n", read), Some(1000));
        assert_eq!(room_in("0::/both/step\n", read), Some(500));
        assert_eq!(room_in("4:cpu,memory:/old\n", read), Some(1500));
    }
}
