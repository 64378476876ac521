// This script fills in the page that ranks a study's shots.

showFrame(report.findings[0], report.findings.slice(1));
for (const shot of report.shots) {
  const image = styled(Object.assign(make("img"), { src: data.pictures[shot.folder].before }), { width: "100%" });
  find("#cards").append(make("article.card", make("h3.verbatim", Object.assign(make("a", shot.name), { href: `${shot.folder}/report.html` })), image));
}
document.body.dataset.ready = "true";
