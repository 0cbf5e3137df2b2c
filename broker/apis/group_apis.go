package apis

// groupAPIs are served by the group's coordinator, but for FindCoordinator and
// ListGroups, which any broker answers.
var groupAPIs = []api{
	serve(0, 4, (*Server).findCoordinator), // 5 and 6 are for transactions and share groups
	serve(0, 9, (*Server).joinGroup),
	serve(0, 5, (*Server).syncGroup),
	serve(0, 4, (*Server).heartbeat),
	serve(0, 5, (*Server).leaveGroup),
	serve(0, 6, (*Server).describeGroups),
	serve(0, 5, (*Server).listGroups),
	serve(0, 3, (*Server).deleteGroups),
	serve(2, 10, (*Server).offsetCommit),
	serve(1, 10, (*Server).offsetFetch),
	serve(0, 0, (*Server).offsetDelete),
}

func init() { moreAPIs = append(moreAPIs, groupAPIs...) }
