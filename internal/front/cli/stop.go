package cli

import "github.com/activework/activework/internal/front/api"

func (c *invocation) showStopped(stopped *api.Stopped) {
	c.showAgentStates(stopped.Agents)
	if len(stopped.Tasks) > 0 {
		c.showRun(&stopped.Work)
	}
}
