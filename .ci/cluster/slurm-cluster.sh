#!/usr/bin/env bash
# A real Slurm for one case of the harness: its controller on `hub`, and the nodes n1 to n3.

start_slurm() {
    local node
    make_hosts 3
    mkdir -p /run/munge /run/slurm/{state,n1,n2,n3}
    export SLURM_CONF=/run/slurm/slurm.conf
    # The short times let Slurm notice a lost node, and requeue its job, within seconds.
    cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=hub
SlurmUser=root
AuthType=auth/munge
AuthInfo=cred_expire=5
StateSaveLocation=/run/slurm/state
SlurmdSpoolDir=/run/slurm/%n
SlurmctldPidFile=/run/slurm/hub.pid
SlurmdPidFile=/run/slurm/%n.pid
SlurmctldLogFile=$PWD/slurmctld.log
SlurmdLogFile=$PWD/slurmd-%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=500
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdTimeout=10
MessageTimeout=5
KillWait=5
NodeName=n[1-3] CPUs=2 RealMemory=2000 Features=fast
PartitionName=main Nodes=ALL Default=YES State=UP
PartitionName=other Nodes=ALL State=UP
CONF
    # No cgroup is used. Naming a plugin only stops Slurm from searching for one.
    echo CgroupPlugin=cgroup/v1 >/run/slurm/cgroup.conf

    mungekey --create --keyfile=/run/munge/key
    munged --key-file=/run/munge/key --log-file=/run/munge/log --seed-file=/run/munge/seed
    slurmctld -c
    for node in n1 n2 n3; do on "$node" slurmd -N "$node"; done
    for node in n1 n2 n3; do await node_is "$node" idle; done
}

node_is() { [[ $(sinfo --noheader --partition=main --nodes="$1" --format=%T) == "$2"* ]]; }

# lose_node NODE: disconnects a node and kills its processes. As in a power cut, no peer is told.
lose_node() {
    ip link set "to-$1" down
    ip netns pids "$1" | xargs kill -KILL 2>/dev/null || true
}

# job_has JOB KEY=VALUE...: whether `scontrol show job` lists all these pairs.
job_has() {
    local about pair
    about=" $(scontrol --oneliner show job "$1") "
    for pair in "${@:2}"; do [[ $about == *" $pair "* ]] || return 1; done
}

job_has_ended() {
    [[ $(squeue --noheader --states=all --jobs="$1" --format=%T) =~ COMPLETED|FAIL|CANCELLED ]]
}

# job_exits_with CODE JOB: waits for a job to end, and expects this exit code.
job_exits_with() {
    await job_has_ended "$2"
    check job_has "$2" "ExitCode=$1:0"
}
