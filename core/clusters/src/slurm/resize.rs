//! Gives a request other amounts, in the options that its submitter chose.
//!
//! An error says why that cannot be done, and what to ask for instead.

use allot_base::prelude::*;
use allot_model::gpu::counted;

use super::cluster::Site;
use super::layout::Layout;
use super::request::{Request, given};
use super::tres::{Item, Tres};

/// Slurm's mark on a job that gave `--cpus-per-task`.
const JOB_CPUS_SET: u64 = 1 << 15;
/// Slurm counts these in 16 bits, and keeps the last two values as marks.
const MOST_CPUS: u64 = 0xfffd;

impl Request {
    /// Gives each node `count` whole GPUs.
    pub fn set_gpus(&mut self, count: u64, layout: Layout, site: &Site) -> Result<(), String> {
        let allowed = format!("the rules give this job {} on a node", counted(count as f64, "GPU"));
        let (lists, tasks) = (self.gpu_lists().map(|list| list.gpus()), layout.tasks_on_node);
        if let Some(each) = given(self.ntasks_per_tres) {
            let tasks = counted(count.saturating_mul(each) as f64, "task");
            return Err(format!("{allowed}, and its tasks follow from its GPUs; ask for {tasks} for each node"));
        }
        if self.gpu_lists().iter().any(|list| list.cards().len() > 1) || self.gpu_types().len() > 1 {
            return Err(format!("{allowed}, and cannot choose among its types; use --gres=gpu:TYPE:{count}"));
        }
        let kind = self.gpu_types().pop();
        let set = |list: &mut Tres, count| list.set_cards(&[Item::gpu(kind.as_deref(), count)], site.gres_prefix);
        let on_all_nodes = count.saturating_mul(layout.nodes);
        match lists {
            [None, _, None, None] => {
                self.clear_cards(site);
                set(&mut self.tres_per_node, count);
            }
            // Slurm may leave just one on each of the other nodes.
            [Some(_), None, None, None] if layout.is_crowded => set(&mut self.tres_per_job, count + layout.nodes - 1),
            [Some(_), None, None, None] => set(&mut self.tres_per_job, on_all_nodes),
            [Some(_), Some(_), None, None] => {
                set(&mut self.tres_per_job, on_all_nodes);
                set(&mut self.tres_per_node, count);
            }
            [None, _, Some(_), None] if count >= self.sockets() => {
                let each = count / self.sockets();
                set(&mut self.tres_per_socket, each);
                // That alone is only the least that a node gives.
                let on_node = each * self.sockets();
                set(&mut self.tres_per_node, on_node);
            }
            [None, None, None, Some(_)] if count >= tasks => set(&mut self.tres_per_task, count / tasks),
            [None, None, None, Some(_)] => {
                return Err(format!(
                    "{allowed}, too few for its {tasks} tasks there; use --gpus-per-task=1 --ntasks-per-node={count}, \
                     or --gres=gpu:{count} in place of --gpus-per-task"
                ));
            }
            _ => return Err(format!("{allowed}; use --gres=gpu:{count} in place of its other options for GPUs")),
        }
        Ok(())
    }

    /// Asks for `item` on each node, in place of whatever cards it had.
    pub fn replace_cards(&mut self, item: Option<Item>, site: &Site) -> Result<(), String> {
        // `srun` would read these from the environment, where a plug-in cannot unset anything.
        let lists = [&self.tres_per_socket, &self.tres_per_task, &self.cpus_per_tres, &self.mem_per_tres];
        if lists.iter().any(|list| !list.cards().is_empty()) || given(self.ntasks_per_tres).is_some() {
            let (gift, instead) = match &item {
                Some(item) => ("a share of a GPU", format!("use --gres={}:{} in place of", item.name, item.amount())),
                None => ("no GPU", "leave out".into()),
            };
            return Err(format!("the rules give this job {gift}; {instead} every option that counts GPUs or by them"));
        }
        self.clear_cards(site);
        self.tres_per_node.set_cards(item.as_slice(), site.gres_prefix);
        Ok(())
    }

    fn clear_cards(&mut self, site: &Site) {
        self.gpu_lists_mut().into_iter().for_each(|list| list.set_cards(&[], site.gres_prefix));
    }

    pub fn gpu_lists_mut(&mut self) -> [&mut Tres; 4] {
        [&mut self.tres_per_job, &mut self.tres_per_node, &mut self.tres_per_socket, &mut self.tres_per_task]
    }

    pub fn set_gpu_type(&mut self, kind: Option<&str>, site: &Site) -> Result<(), String> {
        let is_mixed = self.gpu_lists().iter().any(|list| list.cards().len() > 1);
        if is_mixed || (self.cards().is_empty() && kind.is_some()) {
            let option = format!("--gres=gpu:{}:COUNT", kind.unwrap_or("TYPE"));
            return Err(format!("the rules choose this job's type of GPU; use {option} for all of its GPUs"));
        }
        for list in self.gpu_lists_mut() {
            let typed = list.cards().into_iter().map(|item| Item { kind: kind.map(String::from), ..item });
            list.set_cards(&typed.collect::<Vec<_>>(), site.gres_prefix);
        }
        Ok(())
    }

    /// Gives each task `cores`.
    pub fn set_cores(&mut self, cores: u64, layout: Layout, site: &Site) -> Result<(), String> {
        if cores > MOST_CPUS {
            return Err(format!("the rules give each task {cores} cores, more than Slurm can count"));
        }
        let (held, before) = (self.holding(layout, site), self.cpus_of_task());
        let total = cores.saturating_mul(held.tasks);
        let mut each = if held.cores.is_none_or(|had| had <= cores) { cores } else { before.min(cores) };
        if self.cpus_per_tres.for_each_gpu().is_some() && held.total_gpus >= 1.0 {
            let for_gpu = given(Some(total / held.total_gpus as u64)).ok_or_else(|| {
                let allowed = counted(cores as f64, "core");
                format!("the rules give each task {allowed}; use --cpus-per-task={cores} in place of --cpus-per-gpu")
            })?;
            self.cpus_per_tres.set_cards(&[Item::gpu(None, for_gpu)], site.gres_prefix);
            // Slurm derives the one from the other, and refuses a job in which they disagree.
            each = self.tres_per_task.gpus().map_or(before.min(cores), |gpus| gpus.saturating_mul(for_gpu));
        }
        if each != before || (held.cores.is_none() && cores > 1) {
            self.cpus_per_task = Some(each);
            self.tres_per_task.set_cpus(each);
            if self.cpus_per_tres.cards().is_empty() {
                self.bitflags = self.bitflags.map(|flags| flags | JOB_CPUS_SET);
            }
        }
        let on_node =
            |least: u64| if least <= before { each } else { least.clamp(each, each.max(total / layout.nodes)) };
        if each != before || self.pn_min_cpus > Some(before) {
            self.pn_min_cpus = Some(on_node(self.pn_min_cpus.unwrap_or(1)).min(MOST_CPUS));
        }
        self.min_cpus = self.min_cpus.map(|all| all.div_ceil(before).saturating_mul(each).min(total));
        Ok(())
    }

    /// Gives the fullest node `mem` MiB. It holds `cores` and `gpus`.
    pub fn set_memory(&mut self, mem: u64, cores: u64, gpus: u64, site: &Site) -> Result<(), String> {
        let share = |parts: u64, option: &str| {
            let advice =
                || format!("the rules give this job {mem} MiB on a node; use --mem={mem}M in place of {option}");
            given(mem.checked_div(parts)).ok_or_else(advice)
        };
        if self.mem_per_tres.for_each_gpu().is_some() {
            self.mem_per_tres.set_cards(&[Item::gpu(None, share(gpus, "--mem-per-gpu")?)], site.gres_prefix);
            // Only `scontrol update` can have left both.
            self.min_mem_per_node = self.min_mem_per_node.map(|own| given(Some(own)).unwrap_or(mem).min(mem));
            self.min_mem_per_cpu =
                self.min_mem_per_cpu.map(|own| given(Some(own)).unwrap_or(mem).min(mem / cores).max(1));
        } else if given(self.min_mem_per_cpu).is_some() {
            self.min_mem_per_cpu = Some(share(cores, "--mem-per-cpu")?);
        } else {
            (self.min_mem_per_node, self.min_mem_per_cpu) = (Some(mem), None);
        }
        Ok(())
    }

    pub fn set_minutes(&mut self, minutes: u64) {
        self.time_limit = Some(minutes.min(u32::MAX.into()));
        self.time_min = self.time_min.map(|least| least.min(minutes));
    }

    pub fn set_nodes(&mut self, fewest: u64, most: u64) {
        (self.min_nodes, self.max_nodes) = (Some(fewest), Some(most));
    }

    /// The same request, with its tasks, its GPUs or both shared evenly among the nodes of `layout`.
    pub fn evened_out(&self, layout: Layout, site: &Site) -> Vec<Self> {
        let is_even = self.holding(layout, site).tasks == layout.nodes.saturating_mul(layout.tasks_on_node);
        let with_tasks = |mut request: Self| {
            request.ntasks_per_node = Some(layout.tasks_on_node);
            (is_even && layout.tasks_on_node <= MOST_CPUS && given(self.ntasks_per_tres).is_none()).then_some(request)
        };
        let with_gpus = |mut request: Self| {
            let [item] = &self.cards()[..] else { return None };
            let count = match self.tres_per_job.gpus() {
                Some(all) => all.is_multiple_of(layout.nodes).then_some(all / layout.nodes)?,
                None => Some(self.holding(layout, site).gpus? as u64)
                    .filter(|_| !item.is_share() && (is_even || self.tres_per_task.gpus().is_none()))?,
            };
            request.tres_per_node.set_cards(&[Item { count, ..item.clone() }], site.gres_prefix);
            Some(request)
        };
        let mut fixed = self.clone();
        fixed.set_nodes(layout.nodes, layout.nodes);
        let (tasks, gpus) = (with_tasks(fixed.clone()), with_gpus(fixed));
        [tasks.clone(), gpus, tasks.and_then(with_gpus)].into_iter().flatten().collect()
    }
}
