package apis

import "time"

func (s *Server) throttle(*call, string, int) time.Duration { return 0 }
