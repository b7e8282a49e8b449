// Usage: node mcp-client.cjs TOOL ARGUMENTS [TOOL ARGUMENTS]...
// Calls tools of one aw mcp with the TypeScript SDK, and prints their names and the results as JSON.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function main(words) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: "aw", args: ["mcp"] }));
  const listed = await client.listTools();
  const results = [];
  for (let i = 0; i < words.length; i += 2) {
    results.push(await client.callTool({ name: words[i], arguments: JSON.parse(words[i + 1]) }));
  }
  await client.close();
  console.log(JSON.stringify({ tools: listed.tools.map((tool) => tool.name), results }));
}

main(process.argv.slice(2));
