// Follows a scan, and opens its report.

const POLL_MS = 400;
const [message, bar, hint] = ["#message", "progress", "#hint"].map((selector) => document.querySelector(selector));

async function currentStatus() {
  try {
    const response = await fetch(`${location.pathname}/status`);
    return response.ok ? await response.json() : { stage: "failed", message: await response.text() };
  } catch {
    return { message: "The server does not answer. Trying again." };
  }
}

async function follow() {
  const status = await currentStatus();
  if (status.report) return location.replace(status.report);
  const failed = status.stage === "failed";
  if (message.textContent !== status.message) message.textContent = status.message;
  message.classList.toggle("failure", failed);
  bar.hidden = hint.hidden = failed;
  document.getElementById("again").hidden = !failed;
  if (typeof status.percent === "number") bar.value = status.percent;
  else bar.removeAttribute("value");
  if (!failed) setTimeout(follow, POLL_MS);
}

follow();
