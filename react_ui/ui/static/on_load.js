// Gradio runs this as a function's body, and page.py puts `sources` above it. The app has no route
// for static files, so each module becomes a blob, and its imports are pointed at the other blobs.
const urls = {};
for (const [name, source] of Object.entries(sources)) {
  const linked = source.replace(/ from "\.[\w./]*\/(\w+\.js)"/g, (_, file) => ` from "${urls[file]}"`);
  const named = `${linked}\n//# sourceURL=react-ui/${name}`;
  urls[name] = URL.createObjectURL(new Blob([named], { type: "text/javascript" }));
}
import(urls["page.js"]).then((page) => page.start({ server, trigger, watch, props }));
