//! What an action declares of itself. The engine goes by these, and never by an action's name.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    /// It changes the controller, or the host in a way that no stage holds. A rehearsal checks it.
    ActsOutside,
    /// Its other arguments become the variables of the host that it adds.
    AddsHost,
    /// It waits for its host to come up, so it cannot ask that host's queue first.
    AwaitsHost,
    /// It may add hosts or groups, or set any variable.
    ChangesHosts,
    /// It concerns no one host, so the first runs it for all.
    ForThePlay,
    /// The play's `environment` may use the very facts that it is to gather.
    GathersFacts,
    /// It is there to fail, and so to keep later tasks from running.
    Guards,
    /// It sets the variables that some files hold.
    LoadsVariables,
    /// It makes no sense without a line of arguments.
    NeedsLine,
    /// It makes one call, which writes only to its `dest`. A loop may send its items ahead.
    OneCall,
    /// It changes nothing but through the modules that it calls.
    OnlyCalls,
    /// Its result is a message for the user.
    PrintsMessage,
    /// It may ask the user something.
    Prompts,
    /// It renders the file `src`, and then takes the options of `copy`.
    RendersFile,
    /// Its result is what a command printed.
    RunsCommand,
    /// It adds to the recap's custom statistics.
    SetsStats,
    /// Each of its arguments becomes a variable.
    SetsVariables,
    TakesAsync,
    /// Its result tells how a background job stands.
    WatchesJob,
}
