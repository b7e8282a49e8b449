package setup

// WrapperMark is in the doc comment of each target that only puts one of our
// commands into "mage -l". It tells such a wrapper from the user's own target of that name.
const WrapperMark = "Provided by activework."
