import {h, refill} from "../dom.js";
import {titleOf} from "../format.js";
import {portsOf} from "./video.js";

// Buttons that switch overlays on. The latest comes first, since without a `frame` its own is the one shown.
export function overlayChoice(video, frame) {
  const element = h("div", {class: "choices"});
  let [offered, chosen] = [[], null];
  const show = () => refill(element, [offered, chosen], () => offered.map(({port, name, node}) => {
    const words = titleOf(offered.filter((other) => other.name === name).length > 1 ? `${node} ${name}` : name);
    const onclick = () => choose(chosen.includes(port) ? chosen.filter((other) => other !== port) : [port, ...chosen]);
    return h("button", {"aria-pressed": String(chosen.includes(port)), onclick}, words);
  }));
  const choose = (layers) => {
    chosen = layers;
    video.choose({frame, layers});
    show();
  };
  // A layer of a frame that was cut in another way cannot be drawn with the first.
  video.onPicture = ({layers}) => layers.length < chosen?.length && choose(layers);
  const offer = (nodes, firstOn = 2) => {
    offered = portsOf(nodes, (output) => output.draws);
    if (chosen == null) choose(offered.slice(0, firstOn).map(({port}) => port));
    show();
  };
  return {element, offer};
}
