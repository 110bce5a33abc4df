// A process that answers hooks one after another, and may be killed in the middle of one.
const { answerHook } = require(process.argv[2]);

process.on("message", ({ payload, env }) => {
  process.send(
    answerHook("claude-code", payload, { cwd: "/", env, now: Date.now, self: [process.execPath, process.argv[3]] }),
  );
});
process.send("ready");
