# A claim that was killed once the remote had taken it, and before this clone knew that.
share_claims
rm -rf ../colleague
kill_at 'claims pushed' claim w --task Work
