// Stops the clock of a child process, for answers that count days.
Date.now = () => Date.parse(process.env.FIXED_CLOCK);
