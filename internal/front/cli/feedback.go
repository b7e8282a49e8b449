package cli

import (
	"cmp"
	"fmt"

	"github.com/activework/activework/internal/front/api"
)

func (c *invocation) showFeedback(report *api.FeedbackReport) {
	c.say(fmt.Sprintf("The pull request %d %s", *report.Number, cmp.Or(report.Reason, "can be merged")))
	c.say(report.URL)
	for _, each := range report.Feedback {
		c.sayRaw("\n" + each.Text + "\n")
	}
	if report.LeftOut > 0 {
		c.sayRaw(fmt.Sprintf("\nThreads and replies left out, as hidden or from people without write access: %d\n", report.LeftOut))
	}
}
