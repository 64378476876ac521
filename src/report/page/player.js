// This script plays a moving scene's frames beside the truth, with maps of ghosting and flicker.

const reelMaps = data.reel && unpackAll(data.reel.maps);

async function showPlayer() {
  if (!data.reel) return;
  const { frames, fps, stride } = data.reel;
  find("#player").hidden = false;
  let truth;
  const shots = await Promise.all(frames.map((frame) => Promise.all([decoded(frame.game), (truth = frame.truth ? decoded(frame.truth) : truth)])));
  const canvases = find("#player").querySelectorAll(".screens canvas");
  const [slider, play, speed] = [find("#scrub"), find("#play"), find("#speed")];
  const show = (index) => {
    slider.value = index;
    shots[index].forEach((picture, side) => drawPart(canvases[side], picture));
    find("#moment").textContent = `frame ${frames[index].frame}, ${(frames[index].frame / fps).toFixed(2)} s`;
  };
  const step = frames.length > 1 ? frames[1].frame - frames[0].frame : 1;
  let timer = null;
  const setPlaying = (playing) => {
    clearInterval(timer);
    timer = playing ? setInterval(() => show((slider.valueAsNumber + 1) % frames.length), (1000 * step) / (fps * speed.value)) : null;
    play.textContent = playing ? "Pause" : "Play";
  };
  play.onclick = () => setPlaying(!timer);
  speed.onchange = () => setPlaying(Boolean(timer));
  slider.max = frames.length - 1;
  slider.oninput = () => {
    setPlaying(false);
    show(slider.valueAsNumber);
  };
  // The player starts on the last frame in which the truth changed, where a ghost is at its longest.
  show(frames.findLastIndex((frame) => frame.truth));
  find("#player-note").textContent = "This is one run, which starts as if from a camera cut." +
    (step > 1 ? ` One frame in ${step} is shown.` : "") + (stride > 1 ? ` One pixel in ${stride} is shown each way, so grain keeps its strength but looks coarser.` : "");

  const words = {
    ghosting: ["Ghosting", "Old light or shadow that lingers after a change, at its worst, as a share of the pixel’s light."],
    flicker: ["Flicker", "How much a pixel jumps from one frame to the next while it should hold still, over the second half of the frames."],
  };
  await Promise.all(Object.values(reelMaps).map((map) => {
    [map.title, map.caption] = words[map.name];
    return mapFigure(find("#reel-maps").appendChild(make("figure")))(map);
  }));
}
