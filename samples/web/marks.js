// Draws what a mode found.

/** @import { Box, Marks } from "./modes/mode.js" */

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Box} box
 * @param {number} unit The thickness of a line.
 */
function drawBox(pen, { from, to, classIndex, label, score }, unit) {
  // Steps of the golden angle keep the colours of nearby classes apart.
  pen.strokeStyle = pen.fillStyle = `hsl(${(classIndex * 137.5 + 45) % 360} 90% 62%)`;
  pen.lineWidth = unit;
  pen.strokeRect(from.x, from.y, to.x - from.x, to.y - from.y);

  const text = `${label} ${Math.round(100 * score)}%`;
  pen.font = `${7 * unit}px system-ui, sans-serif`;
  pen.textBaseline = "middle";
  const [width, height] = [pen.measureText(text).width + 4 * unit, 10 * unit];
  const left = Math.max(0, Math.min(from.x, pen.canvas.width - width));
  const top = Math.max(0, from.y - height);
  pen.fillRect(left, top, width, height);
  pen.fillStyle = "black";
  pen.fillText(text, left + 2 * unit, top + height / 2);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Marks} marks
 * @returns What was drawn, in words.
 */
export function drawMarks(pen, { summary, points, boxes }) {
  const unit = Math.max(1, Math.max(pen.canvas.width, pen.canvas.height) / 240);
  const dot = Math.max(1, unit / 2);
  pen.fillStyle = "#00ff9c";
  for (const { x, y } of points) pen.fillRect(x - dot / 2, y - dot / 2, dot, dot);
  for (const box of boxes) drawBox(pen, box, unit);
  return boxes.length > 0 ? `${summary}: ${boxes.map(({ label }) => label).join(", ")}` : summary;
}
